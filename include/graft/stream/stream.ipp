// The pass is first tried with a chunk of 1, and again with a multiple each time that a stride does not fit. That finds
// the hop. Then it runs with the user's chunk, and its result is simplified.
#pragma once

#include <graft/rewrite/patterns/opening.hpp>
#include <graft/rewrite/pieces.hpp>
#include <graft/stream/detail/length_checks.hpp>
#include <graft/stream/detail/ports.hpp>
#include <graft/stream/stream.hpp>

namespace graft {

namespace detail {

inline result<> check_stream_request(const model& source, const stream_options& options) {
  constexpr std::int64_t first_opset = 11;  // which has Range, and compares int64
  const auto refuse = [](text_parts why) { return failure(error_kind::request, why); };
  if (source.dialect != dialect::onnx)
    return refuse({"only an ONNX model can be streamed; lower this one to ONNX first"});
  if (const std::int64_t opset = opset_of(source.opsets, "").value_or(0); opset < first_opset)
    return refuse({"streaming takes opset ", first_opset, " of ai.onnx, and the model has ", opset});
  if (options.max_length && (*options.max_length < 1 || *options.max_length > limits::stream_chunk))
    return refuse({"expected a greatest length of 1 to ", limits::stream_chunk, ", found ", *options.max_length});
  if (options.chunk && options.chunk != any_chunk && (*options.chunk < 1 || *options.chunk > limits::stream_chunk))
    return refuse({"expected a chunk of 1 to ", limits::stream_chunk, ", found ", *options.chunk});
  return {};
}

/// The symbol that the lengths of all signals are formulas in.
inline result<expr> symbol_of_time(const analysis& known, std::string_view input, std::size_t dim,
                                   const std::string& along) {
  const expr own = shape(known[input].dims)[dim], length = simplified(own);
  if (!symbol_name(own).empty() && mentions(length, own)) return own;
  if (!symbol_name(length).empty()) return length;
  return failure(error_kind::request,
                 {"the dim ", quote(along), " is ", length,
                  length.is_constant() ? "; give it a name with --input" : "; stream along a size of that formula"});
}

class streamer {
 public:
  streamer(const piece_source& source, const slicing_table& inferers, const streaming_table& streams,
           const stream_options& options)
      : source_(source), known_(*source.plain.known), inferers_(inferers), streams_(streams), options_(options) {}

  /// It adds the conditions on the length of the signal to `assumed`.
  result<streamed> run(expr time, std::vector<std::string>& assumed) const {
    const result<std::int64_t> hop = find_hop(time);
    if (!hop) return hop.error();
    const bool takes_multiples = options_.chunk == any_chunk;
    const std::int64_t chunk = takes_multiples ? *hop : options_.chunk.value_or(*hop);
    if (chunk % *hop != 0)
      return failure(error_kind::request,
                     {"a chunk of ", chunk, " does not fit the strides, which take a multiple of ", *hop,
                      "; the nearest is ", std::max<std::int64_t>((chunk + *hop / 2) / *hop, 1) * *hop});
    streaming_pass pass(known_, inferers_, streams_, time, {chunk, takes_multiples, options_.max_length.has_value()});
    if (const result<> ran = pass.run(options_.sizes.monitor); !ran) return ran.error();
    if (const std::optional<stream_refusal> refusal = pass.refusal()) return refusal->why;
    stream_ports ports(known_, pass);
    std::vector<std::string> unchecked;
    streamed out = ports.declare(*hop, options_.pack_state,
                                 [&] { length_checker(source_, pass).write(options_.checks, assumed, unchecked); });
    out.unchecked = std::move(unchecked);
    if (pass.mildest_mask() > beyond_any_score)
      out.warnings.push_back(concat(
          {"a mask adds only ", static_cast<std::int64_t>(pass.mildest_mask()),
           " to a score; the stream takes that to hide its key, as it does unless scores differ by nearly as much"}));
    if (out.layout.outputs.empty() && out.layout.finals.empty())
      return failure(error_kind::request, {"no output grows with ", time});

    out.state_bytes = to_python(ports.state_bytes());
    result<model> step = std::move(pass.writer()).finish();
    if (!step) return step.error();
    out.model = std::move(*step);
    return out;
  }

 private:
  result<std::int64_t> find_hop(expr time) const {
    for (std::int64_t chunk = 1;;) {
      streaming_pass pass(known_, inferers_, streams_, time, {chunk});
      if (const result<> ran = pass.run(options_.sizes.monitor); !ran) return ran.error();
      const std::optional<stream_refusal> refusal = pass.refusal();
      if (!refusal) return chunk;
      if (refusal->misfit == 1) return with_all_obstacles(refusal->why, time, chunk);
      if (refusal->misfit > limits::stream_chunk / chunk) return refusal->why;
      chunk *= refusal->misfit;
    }
  }

  /// Strides past the first obstacle may ask for a longer chunk.
  [[nodiscard]] error with_all_obstacles(const error& first, expr time, std::int64_t chunk) const {
    streaming_pass pass(known_, inferers_, streams_, time, {chunk});
    stream_obstacles obstacles(known_.source().main);
    if (const result<> ran = pass.run(options_.sizes.monitor, &obstacles); !ran) return ran.error();
    const std::int64_t misfit = pass.first_misfit();
    return misfit > 1 && misfit <= limits::stream_chunk / chunk ? with_all_obstacles(first, time, chunk * misfit)
                                                                : obstacles.completed(first);
  }

  const piece_source& source_;
  const analysis& known_;
  const slicing_table& inferers_;
  const streaming_table& streams_;
  const stream_options& options_;
};

/// An operator that masks by position would start again in each step, so it gets its mask as an input.
inline result<> write_out_masks(prepared_model& plain, const inference_table& rules) {
  const rewrite_set opening = rewrite_list<rewrites::open_causal_mask>{};
  model open = rewrite(*plain.known, rules, opening);
  if (open.main.nodes.size() <= plain.source().main.nodes.size()) return {};
  const auto known = infer_shared(std::make_shared<const model>(std::move(open)), rules, plain.options);
  if (!known) return known.error();
  plain.known = *known;
  return {};
}

/// A node that was streamed by its axes alone may state a size of the whole. Its chunk then has the wrong extent.
inline result<> check_chunks(const stream_layout& layout, const analysis& step) {
  for (const stream_layout::port& output : layout.outputs)
    if (const fact& chunk = step[output.name];
        shape(chunk.dims)[output.axis].constant().value_or(output.chunk) != output.chunk)
      return failure(error_kind::rule, {"the streaming model is not valid: its ", quote(output.name), " is ", chunk,
                                        ", for a chunk of ", output.chunk});
  return {};
}

}  // namespace detail

GRAFT_INLINE result<streamed> stream(const model& source, const inference_table& rules, const slicing_table& inferers,
                                     const streaming_table& streams, const rewrite_set& rewrites,
                                     const stream_options& options) {
  if (const result<> valid = detail::check_stream_request(source, options); !valid) return valid.error();
  progress_monitor* monitor = options.sizes.monitor;
  inference_options sizes = options.sizes;
  sizes.mode.probes_every_node = true;  // the guards on the signal's length become checks
  if (options.max_length)
    sizes.assumptions.push_back(concat({to_identifier(options.along), " <= ", *options.max_length}));
  result<detail::piece_source> prepared = detail::prepare_pieces(source, rules, sizes, options.along);
  if (!prepared) return prepared.error();
  const result<std::vector<value_dim>> named = detail::dims_named(*prepared->origin.known, options.along);
  if (!named) return named.error();
  const auto [signal, time_dim] = named->front();
  if (const result<> made = detail::make_plain(*prepared, rewrites, options.along); !made) return made.error();
  if (const result<> opened = detail::write_out_masks(prepared->plain, rules); !opened) return opened.error();
  const result<expr> time = detail::symbol_of_time(
      *prepared->plain.known, prepared->origin.source().main.values.name(signal), time_dim, options.along);
  if (!time) return time.error();

  std::vector<std::string> assumed = prepared->plain.assumptions;
  result<streamed> out = detail::streamer(*prepared, inferers, streams, options).run(*time, assumed);
  if (!out) return out;
  set_assumptions(out->model, {});
  if (const result<> sorted = sort_nodes(out->model.main); !sorted) return sorted.error();
  const result<prepared_model> step = prepare(std::move(out->model), rules, {.monitor = monitor});
  if (!step) return failure(step.error().kind, {"the streaming model is not valid: ", step.error().message});
  if (const result<> checked = detail::check_chunks(out->layout, *step->known); !checked) return checked.error();
  result<simplified_model> simple = detail::simplify_prepared(*step, rewrites, {.weights = weight_folding::never});
  if (!simple) return simple.error();
  out->model = std::move(simple->model);
  set_assumptions(out->model, assumed);
  const result<std::vector<std::string>> unchecked = finish_rewrite(out->model, prepared->origin, options.checks);
  if (!unchecked) return unchecked.error();
  out->unchecked.insert(out->unchecked.end(), unchecked->begin(), unchecked->end());
  out->warnings.insert(out->warnings.begin(), prepared->warnings.begin(), prepared->warnings.end());
  std::erase_if(out->model.metadata, [](const auto& entry) { return entry.first == stream_key; });
  out->model.metadata.emplace_back(stream_key, to_json(out->layout));
  return out;
}

}  // namespace graft
