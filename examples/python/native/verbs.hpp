// The verbs of the driver. Each takes what `graft._request.Request` holds, and gives its report as JSON and as text.
#pragma once

#include <graft/driver/command.hpp>
#include <graft/driver/detail/output.hpp>
#include <graft/driver/units.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/formats/air.hpp>
#include <graft/formats/model_file.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/infer/annotate.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/tensors.hpp>
#include "analysis.hpp"
#include "rules.hpp"

namespace graft::python {

[[nodiscard]] inline std::string from_bytes(nb::handle encoded) {
  const auto bytes = nb::cast<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

/// For a Python function to look at a model that may still map its source.
[[nodiscard]] inline result<> judge_in_python(native_call& call, function_ref<void(const nb::object&)> judge,
                                              const model& made) {
  return call.in_python([&] { judge(nb::cast(model(made))); }) ? result<>() : error{"the check failed"};
}

/// The members of a `Request`, copied while the GIL is held.
class request {
 public:
  explicit request(nb::handle given)
      : source(source_of(given)),
        output(from_bytes(given.attr("output"))),
        opset(nb::cast<std::optional<std::int64_t>>(given.attr("opset"))),
        judging(given.attr("judge")),
        rules(given.attr("rules")),
        tools(toolchain_with(rules, call)) {
    sizes.monitor = &call;
    if (nb::cast<bool>(given.attr("unchecked"))) checks = checking::none;
    if (nb::cast<bool>(given.attr("fixed_initializers"))) source = source.with_fixed_initializers();
    for (const nb::handle one : given.attr("constants"))
      source = source.with_constant(from_str(one[0]), from_str(one[1]));
    if (!judging.is_none())
      judge = [this](const model& made) {
        return judge_in_python(call, [&](const nb::object& held) { judging(held); }, made);
      };
    for (const nb::handle input : given.attr("inputs")) {
      std::vector<dimension>& dims = sizes.inputs[from_str(input[0])];
      for (const nb::handle dim : nb::object(input[1]))
        dims.push_back(nb::isinstance<nb::str>(dim) ? dimension(from_str(dim))
                                                    : dimension(nb::cast<std::int64_t>(dim)));
    }
    for (const nb::handle bound : given.attr("bind"))
      sizes.sizes[from_str(bound[0])] = nb::cast<std::int64_t>(bound[1]);
    for (const nb::handle text : given.attr("assume")) sizes.assumptions.push_back(from_str(text));
  }

  /// None if the model was written. Python may overwrite the source's files, which a kept model must not still map.
  [[nodiscard]] nb::object keep(model made) {
    if (!output.empty()) return nb::none();
    call.run([&] { return detach_tensors(made); });
    return nb::cast(std::move(made));
  }

  template <class Report>
  [[nodiscard]] static nb::tuple describe(const Report& report, const nb::object& more = nb::none()) {
    return nb::make_tuple(to_str(to_json(report)), to_str(to_text(report)), to_tuple(report.warnings, to_str), more);
  }

  native_call call;
  driver::model_source source;
  inference_options sizes;
  checking checks = checking::by_nodes;
  std::filesystem::path output;
  std::optional<std::int64_t> opset;
  driver::model_judge judge;
  nb::object judging;
  nb::tuple rules;  // which `tools` points into
  driver::toolchain tools;

 private:
  [[nodiscard]] static driver::model_source source_of(nb::handle given) {
    if (const nb::object file = given.attr("file"); !file.is_none()) return from_bytes(file);
    const nb::object held = given.attr("held");
    if (nb::isinstance<model>(held)) return nb::cast<const model&>(held);
    return driver::model_source(blob(from_bytes(held)));
  }
};

[[nodiscard]] inline analysis_handle infer_verb(nb::handle given) {
  request r(given);
  return analysis_handle(
      r.call.run([&] { return driver::infer(r.tools, {.source = r.source, .sizes = r.sizes, .output = r.output}); }));
}

[[nodiscard]] inline nb::tuple check_verb(nb::handle given, nb::handle independent) {
  request r(given);
  const driver::check_request asked{r.source, r.sizes, from_str(independent)};
  return request::describe(r.call.run([&] { return driver::check(r.tools, asked); }));
}

[[nodiscard]] inline nb::tuple annotate_verb(nb::handle given) {
  request r(given);
  const driver::infer_report report =
      r.call.run([&] { return driver::infer(r.tools, {.source = r.source, .sizes = r.sizes, .output = r.output}); });
  model typed = r.output.empty()
                    ? r.call.run([&] { return result<model>(driver::typed_model(report.subject.known(), r.sizes)); })
                    : model();
  return nb::make_tuple(to_tuple(report.warnings, to_str), r.keep(std::move(typed)));
}

[[nodiscard]] inline nb::tuple simplify_verb(nb::handle given, const std::string& weights, nb::handle skip,
                                             bool fewest_nodes) {
  request r(given);
  driver::simplify_request asked{.source = r.source, .sizes = r.sizes, .output = r.output, .checks = r.checks};
  asked.opset = r.opset;
  if (weights != "auto") asked.weights = weights == "never" ? weight_folding::never : weight_folding::always;
  for (const nb::handle name : skip) asked.skip.insert(from_str(name));
  asked.judge = r.judge;
  asked.spares_fusions = !fewest_nodes;
  driver::simplify_report report = r.call.run([&] { return driver::simplify(r.tools, asked); });
  return request::describe(report, r.keep(std::move(report.model)));
}

[[nodiscard]] inline std::vector<std::string> texts_of(nb::handle listed) {
  std::vector<std::string> out;
  for (const nb::handle text : listed) out.push_back(from_str(text));
  return out;
}

[[nodiscard]] inline nb::tuple extract_verb(nb::handle given, nb::handle from, nb::handle to, bool keeps_outputs,
                                            std::optional<std::int64_t> stages,
                                            std::optional<std::int64_t> max_weights) {
  request r(given);
  const driver::extract_request asked{r.source, r.sizes,       texts_of(from), texts_of(to), r.output,
                                      r.opset,  keeps_outputs, stages,         max_weights,  r.judge};
  const driver::extract_report report = r.call.run([&] { return driver::extract(r.tools, asked); });
  const std::vector<model> parts = report.stages.empty() ? std::vector{report.model} : report.stages;
  return request::describe(report, to_tuple(parts, [&](const model& made) { return r.keep(made); }));
}

[[nodiscard]] inline nb::tuple batch_verb(nb::handle given, nb::handle along) {
  request r(given);
  driver::batch_request asked{r.source, r.sizes, {}, r.output, r.checks, r.opset, r.judge};
  for (const nb::handle input : along) asked.along.emplace(from_str(input[0]), nb::cast<std::int64_t>(input[1]));
  const driver::batch_report report = r.call.run([&] { return driver::batch(r.tools, asked); });
  return request::describe(report, r.keep(report.model));
}

/// It may still map the source's files.
[[nodiscard]] inline model load_source(nb::handle given) {
  request r(given);
  return r.call.run([&] { return r.source.load(); });
}

[[nodiscard]] inline nb::tuple cost_verb(nb::handle given, nb::handle largest, std::optional<std::int64_t> max_memory,
                                         bool fused, bool in_onnxruntime) {
  request r(given);
  const driver::cost_request asked{r.source, r.sizes, from_str(largest), max_memory, r.output, fused, in_onnxruntime};
  const auto report =
      std::make_shared<const driver::cost_report>(r.call.run([&] { return driver::cost(r.tools, asked); }));
  const cost_estimate& cost = report->cost;
  const auto figure = [&](expr amount, bool is_whole = true) {
    return is_whole && amount.known() ? to_object(amount, report) : nb::none();
  };
  return request::describe(
      *report, nb::make_tuple(figure(cost.multiply_adds, cost.unknown_work.empty()), figure(cost.weight_bytes),
                              figure(cost.input_bytes), figure(cost.output_bytes),
                              figure(cost.memory.formula(), cost.knows_memory())));
}

[[nodiscard]] inline nb::tuple tile_verb(nb::handle given, std::optional<std::int64_t> max_memory,
                                         std::optional<std::array<std::int64_t, 2>> grid, nb::handle along,
                                         std::optional<std::int64_t> piece, bool loop) {
  request r(given);
  const driver::tile_request asked{r.source, r.sizes, max_memory, grid,    r.output, texts_of(along),
                                   piece,    loop,    r.checks,   r.opset, r.judge};
  const driver::tile_report report = r.call.run([&] { return driver::tile(r.tools, asked); });
  return request::describe(report, r.keep(report.model));
}

[[nodiscard]] inline nb::tuple stream_verb(nb::handle given, nb::handle along, std::optional<std::int64_t> chunk,
                                           bool pack_state, std::optional<std::int64_t> max_length) {
  request r(given);
  const driver::stream_request asked{r.source, r.sizes,  from_str(along), chunk,   pack_state,
                                     r.output, r.checks, max_length,      r.opset, r.judge};
  const driver::stream_report report = r.call.run([&] { return driver::stream(r.tools, asked); });
  return request::describe(report, r.keep(report.model));
}

[[nodiscard]] inline nb::tuple pad_verb(nb::handle given, nb::handle to) {
  request r(given);
  driver::pad_request asked{r.source, r.sizes, {}, r.output, r.checks, r.opset, r.judge};
  for (const nb::handle size : to)
    asked.to.emplace_back(from_str(size[0]), nb::cast<std::vector<std::int64_t>>(size[1]));
  const driver::pad_report report = r.call.run([&] { return driver::pad(r.tools, asked); });
  return request::describe(report, to_tuple(report.models, [&](const model& made) { return r.keep(made); }));
}

[[nodiscard]] inline nb::tuple lower_verb(nb::handle given, bool to_ge, bool keep_calls) {
  request r(given);
  const dialect target = to_ge ? dialect::ge : dialect::onnx;
  const driver::lower_report report = r.call.run([&] {
    return driver::lower(r.tools, {r.source, r.sizes, target, keep_calls, r.output, r.checks, r.opset, r.judge});
  });
  return request::describe(report, r.keep(report.model));
}

[[nodiscard]] inline nb::tuple convert_verb(nb::handle given, bool embed_weights, bool all, bool fused) {
  request r(given);
  return request::describe(r.call.run([&] {
    return driver::convert(r.tools, {r.source, r.sizes, embed_weights, r.output, all, fused, r.opset, r.judge});
  }));
}

[[nodiscard]] inline nb::tuple slice_verb(nb::handle given, nb::handle value, std::int64_t axis, nb::handle begin,
                                          nb::handle end) {
  request r(given);
  const driver::slice_request asked{r.source, r.sizes, from_str(value), axis, from_str(begin), from_str(end)};
  const auto report =
      std::make_shared<const driver::slice_report>(r.call.run([&] { return driver::slice(r.tools, asked); }));
  const auto ends = [&](range part) {
    return nb::make_tuple(to_object(part.begin, report), to_object(part.end, report));
  };
  return request::describe(*report, to_tuple(report->inputs, [&](const driver::slice_report::input& input) {
    return nb::make_tuple(to_str(report->subject.name(input.value)), input.needed,
                          input.part ? nb::object(to_tuple(*input.part, ends)) : nb::none());
  }));
}

[[nodiscard]] inline nb::tuple axes_verb(nb::handle given, nb::handle node) {
  request r(given);
  const driver::axes_request asked{r.source, r.sizes, from_str(node)};
  return request::describe(r.call.run([&] { return driver::axes(r.tools, asked); }));
}

[[nodiscard]] inline nb::tuple ops_verb(const nb::tuple& rules) {
  native_call call;
  return request::describe(or_raise(driver::ops(toolchain_with(rules, call))));
}

/// The file, and the keywords that say what the command's options do.
[[nodiscard]] inline nb::tuple described(const driver::model_source& source, const inference_options& sizes) {
  nb::dict inputs, bound, constants;
  for (const auto& [name, dims] : sizes.inputs)
    inputs[to_str(name)] = to_tuple(
        dims, [](const dimension& dim) { return dim.size ? nb::int_(*dim.size) : to_str(dim.name.value_or("?")); });
  for (const auto& [name, size] : sizes.sizes) bound[to_str(name)] = size;
  for (const auto& [name, elements] : source.constants()) constants[to_str(name)] = to_str(elements);
  return nb::make_tuple(to_str(source.file()), inputs, bound, to_tuple(sizes.assumptions, to_str), constants,
                        source.fixes_initializers());
}

/// Each of the two functions takes what `described` gives and its own arguments. It gives a fault, or no text.
[[nodiscard]] inline int run_command(const std::vector<nb::bytes>& arguments, nb::handle checker, nb::handle comparer) {
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const nb::bytes& word : arguments) words.push_back(word.c_str());
  native_call call;
  const auto verdict_of = [&](function_ref<nb::object()> ask) {
    std::string fault = "the check failed";
    (void)call.in_python([&] { fault = from_str(ask()); });
    return fault.empty() ? result<>() : error{fault};
  };
  const auto check = [&](const driver::simplify_request& asked, const model& made, int count) {
    return verdict_of([&] { return checker(described(asked.source, asked.sizes), model(made), count); });
  };
  const auto compare = [&](const driver::compare_request& asked) {
    return verdict_of([&] {
      return comparer(described(asked.source, asked.sizes), to_str(asked.other), asked.runs, asked.tolerance,
                      asked.as_json);
    });
  };
  return call.run([&] {
    return result<int>(driver::run_command(static_cast<int>(words.size()), words.data(), driver::builtin_toolchain(),
                                           driver::on_success::come_back, check, compare));
  });
}

inline void bind_verbs(nb::module_& module) {
  nb::class_<model>(module, "Model")
      .def("is_onnx", [](const model& self) { return self.dialect == dialect::onnx; })
      .def("assumes", [](const model& self) { return to_tuple(assumptions_of(self), to_str); })
      .def("metadata",
           [](const model& self) {
             nb::dict out;
             for (const auto& [key, text] : self.metadata) out[to_str(key)] = to_str(text);
             return out;
           })
      .def("to_bytes",
           [](const model& self) {
             const std::string bytes =
                 native_call().run([&] { return self.dialect == dialect::onnx ? write_onnx(self) : write_air(self); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("save", [](const model& self, nb::handle file) {
        if (driver::detail::has_unreachable_data(self)) raise(driver::detail::unreachable_data());
        native_call call;
        std::vector<std::string> warnings;
        call.run(
            [&, path = from_bytes(file)] { return save_model(self, path, {.monitor = &call, .warnings = &warnings}); });
        return to_tuple(warnings, to_str);
      });
  module.def("infer", infer_verb)
      .def("check", check_verb)
      .def("annotate", annotate_verb)
      .def("simplify", simplify_verb)
      .def("load", load_source)
      .def("batch", batch_verb)
      .def("list_rewrites",
           [] { return request::describe(or_raise(driver::list_rewrites(driver::builtin_toolchain()))); })
      .def("extract", extract_verb, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def("cost", cost_verb, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("tile", tile_verb, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg())
      .def("stream", stream_verb, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none())
      .def("pad", pad_verb)
      .def("lower", lower_verb)
      .def("convert", convert_verb)
      .def("slice", slice_verb)
      .def("axes", axes_verb)
      .def("ops", ops_verb)
      .def("bytes_of", [](nb::handle text) { return driver::parse_bytes(from_str(text)); })
      .def("run_command", run_command);
}

}  // namespace graft::python
