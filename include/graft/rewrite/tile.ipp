// Tiling in four steps. The model is simplified, and also written a second way, with its normalizations opened. Each
// form is planned in several ways (tile/plan.hpp), each plan is divided and estimated (tile/search.hpp), and the
// best one is written (tile/write.hpp).
#pragma once

#include <graft/check/nearest.hpp>
#include <graft/infer/annotate.hpp>
#include <graft/rewrite/patterns/opening.hpp>
#include <graft/rewrite/pieces.hpp>
#include <graft/rewrite/tile.hpp>
#include <graft/rewrite/tile/measure.hpp>
#include <graft/rewrite/tile/report.hpp>
#include <graft/rewrite/tile/write.hpp>

namespace graft {

namespace detail::tiling {

inline result<> check_request(const tile_options& options) {
  const auto refuse = [](text_parts why) { return failure(error_kind::request, why); };
  if (!options.max_memory && !options.grid && !options.piece)
    return refuse({"expected a memory budget, a grid or a piece"});
  if (options.grid && !(std::min((*options.grid)[0], (*options.grid)[1]) >= 1 &&
                        checked_product(*options.grid).value_or(int64_max) <= limits::tiles))
    return refuse({"expected a grid of 1 to ", limits::tiles, " tiles"});
  if (options.grid && options.piece) return refuse({"expected a grid or a piece, found both"});
  if (options.piece && (*options.piece < 1 || *options.piece > std::numeric_limits<std::int32_t>::max()))
    return refuse({"expected a positive piece below 2^31, found ", *options.piece});
  if (options.piece && options.along.empty()) return refuse({"a piece needs the name of a dim to lie along"});
  if (options.along.size() > directions || (options.along.size() == 2 && options.along[0] == options.along[1]))
    return refuse({"expected one or two different dims to cut along, found ", printable(join(options.along))});
  return {};
}

/// The upper bounds that the assumptions give. The analysis also has bounds that only keep integers from wrapping.
[[nodiscard]] inline bindings assumed_bounds(const analysis& known) {
  arena own;
  const auto twin = [&](expr size) { return own.symbol(symbol_name(size), {0, int64_max}); };
  for (const assumption& stated : known.bound_inputs().conditions)
    (void)assume(condition(substitute(stated.holds.form(), twin)));
  bindings out;
  for (const expr size : known.input_sizes())
    if (const interval range = bounds(simplified(twin(size))); range.hi < std::numeric_limits<std::int32_t>::max())
      out.emplace(symbol_name(size), range.hi);
  return out;
}

/// What a user who gives a piece and no budget will trade.
struct bargain {
  double most_work;    // as a multiple of the least of any plan
  double most_memory;  // as a share of the untouched model's
};

/// The first that some plan meets is taken. The shares say whether tiling has paid: well, somewhat, or barely. Each
/// step of work allows half as much again as the one before.
inline constexpr double a_third = 0.33, half = 0.5, nearly_all = 0.9;
inline constexpr double little_work = 1.5, more_work = 2.25, much_work = 3.5,
                        any_work = std::numeric_limits<double>::max();
inline constexpr auto bargains = std::to_array<bargain>({{little_work, a_third},
                                                         {more_work, a_third},
                                                         {much_work, a_third},
                                                         {more_work, half},
                                                         {little_work, nearly_all},
                                                         {any_work, half}});

class tiler {
 public:
  tiler(piece_source source, const analysis& original, const slicing_table& inferers, const tile_options& options)
      : original_(original),
        inferers_(inferers),
        options_(options),
        before_(estimate_cost(original)),
        source_(std::move(source)) {}

  result<tiled> run(const rewrite_set& rewrites) {
    if (const result<> read = read_request(); !read) return read.error();
    if (const result<> added = add_forms(rewrites); !added) return added.error();
    result<tiled> out = options_.max_memory ? within(*options_.max_memory) : options_.piece ? by_piece() : on_grid();
    if (!out) return out;
    result<std::vector<std::string>> unchecked = finish_rewrite(out->model, source_.origin, options_.checks);
    if (!unchecked) return unchecked.error();
    out->unchecked = std::move(*unchecked);
    out->warnings = std::move(source_.warnings);
    out->before = cost_at(before_, wanted_.sizes);
    out->sizes = wanted_.sizes;
    std::erase_if(out->sizes,
                  [&](const auto& size) { return original_.bound_inputs().namesakes.contains(size.first); });
    if (!wanted_.sizes.empty()) out->peak_before = spelled(before_.intermediates, original_);
    return out;
  }

 private:
  /// One way of writing the model, with all that refers to it.
  struct form {
    std::shared_ptr<const analysis> known;
    std::optional<step_graph> steps;
    std::optional<plan_search> search;
  };

  result<> read_request() {
    wanted_ = {.grid = options_.grid, .piece = options_.piece, .loops = options_.loop};
    for (const std::string& name : options_.along) {
      result<std::vector<value_dim>> dims = dims_named(original_, name);
      if (!dims) return dims.error();
      wanted_.along.push_back(original_[dims->front().value].dims[dims->front().dim]);
      wanted_.loops = wanted_.loops || !wanted_.along.back().is_constant();
      named_dims_.push_back(std::move(*dims));
    }
    const std::vector<expr> symbols = original_.input_sizes();
    if (!symbols.empty() && options_.along.empty())
      return failure(
          error_kind::request,
          {"the size ", symbols[0], " is not fixed; give the size of every input, or name the dims to cut along"});
    if (options_.grid && std::ranges::any_of(wanted_.along, [](expr size) { return !size.is_constant(); }))
      return failure(error_kind::request, {"a grid needs fixed sizes; along dynamic ones, give a piece or a budget"});
    wanted_.sizes = assumed_bounds(original_);
    for (const expr symbol : symbols)
      if (const result<> chosen = choose_size(symbol); !chosen) return chosen.error();
    if (!options_.max_memory) pass_guards(symbols);
    for (const auto& [name, first] : original_.bound_inputs().namesakes)
      wanted_.sizes.emplace(name, evaluate(first, wanted_.sizes).value_or(1));
    return options_.max_memory ? check_memory_known(original_, before_, wanted_.sizes) : result<>();
  }

  /// A size that a guard ties to the one that is cut, as that of a mask is, has to be about as large.
  void pass_guards(const std::vector<expr>& symbols) {
    bindings sizes = wanted_.sizes;
    std::int64_t largest = 1;
    for (const auto& [name, size] : sizes) largest = std::max(largest, size);
    for (const expr symbol : symbols) {
      if (original_.check(sizes)) break;
      bindings raised = sizes;
      raised[std::string(symbol_name(symbol))] = largest + largest / 64;
      if (original_.check(raised)) sizes = std::move(raised);
    }
    wanted_.sizes = nearest_sizes(original_.guards(), sizes).value_or(sizes);
  }

  /// Without a bound, a size along which to cut counts as many pieces long, and any other as small.
  result<> choose_size(expr symbol) {
    if (wanted_.sizes.contains(symbol_name(symbol))) return {};
    const std::span<const expr> cases = before_.intermediates.cases();
    if (options_.max_memory && std::ranges::any_of(cases, [&](expr one) { return mentions(one, symbol); }))
      return failure(error_kind::request,
                     {"a budget needs a bound on every size, such as --assume '", symbol, " <= 4096'"});
    const bool is_cut = std::ranges::find_if(wanted_.along, is_formula(symbol)) != wanted_.along.end();
    const std::int64_t pieces = wanted_.along.size() == 1 ? 32 : 8;
    wanted_.sizes.emplace(symbol_name(symbol),
                          is_cut ? pieces * options_.piece.value_or(1) : std::max<std::int64_t>(bounds(symbol).lo, 1));
    return {};
  }

  result<> add_forms(const rewrite_set& rewrites) {
    if (result<> made = make_plain(source_, rewrites); !made) return made;
    std::shared_ptr<const analysis> plain = source_.plain.known;
    const rewrite_set wrapping_once = rewrite_list<rewrites::wrap_once>{};
    if (model unwrapped = rewrite(*plain, original_.rules(), wrapping_once);
        unwrapped.main.nodes.size() < plain->source().main.nodes.size()) {
      const auto known = analysed(std::move(unwrapped));
      if (!known) return known.error();
      plain = *known;
    }
    add_form(plain);
    if (forms_.back().steps->splits_directed_dim()) {
      const rewrite_set as_slices = rewrite_list<rewrites::open_split>{};
      const auto sliced = analysed(rewrite(*plain, original_.rules(), as_slices));
      if (!sliced) return sliced.error();
      forms_.clear();
      add_form(plain = *sliced);
    }
    if (!options_.max_memory && !options_.piece) return {};
    const auto half_open = opened(plain, rewrites::opening_first{});
    const auto open = half_open ? opened(*half_open, rewrites::opening_second{}) : half_open;
    if (!open) return open.error();
    if (*open != plain) add_form(*open);
    return {};
  }

  result<std::shared_ptr<const analysis>> opened(const std::shared_ptr<const analysis>& known,
                                                 const rewrite_set& by) const {
    model open = rewrite(*known, original_.rules(), by);
    if (open.main.nodes.size() <= known->source().main.nodes.size()) return known;
    return analysed(std::move(open));
  }

  result<std::shared_ptr<const analysis>> analysed(model other) const {
    return infer_shared(std::make_shared<const model>(std::move(other)), original_.rules(), source_.plain.options);
  }

  void add_form(std::shared_ptr<const analysis> known) {
    form& added = forms_.emplace_back();
    added.known = std::move(known);
    step_graph& steps =
        added.steps.emplace(*added.known, inferers_, wanted_.loops ? tile_form::loop : tile_form::unrolled);
    tile_shape own = wanted_;
    for (std::size_t d = 0; d < named_dims_.size(); ++d) {
      for (const value_dim at : named_dims_[d]) {
        const value_id input = steps.source().values.find(original_.source().main.values.name(at.value));
        steps.direct({input, at.dim}, d);
      }
    }
    for (std::size_t d = 0; d < own.along.size(); ++d) {
      for (const expr size : added.known->input_sizes())
        if (symbol_name(joining_namesakes(*added.known, size)) == symbol_name(own.along[d])) steps.direct(size, d);
      if (!own.along[d].is_constant())
        own.along[d] = added.known->space().symbols.find_symbol(symbol_name(own.along[d]));
    }
    if (named_dims_.empty()) steps.direct_images();
    added.search.emplace(steps, std::move(own));
  }

  [[nodiscard]] progress_monitor* monitor() const { return options_.sizes.monitor; }

  /// Every plan of every form, as `divide` divides it.
  result<std::vector<candidate>> candidates(
      function_ref<candidate(const plan_search&, const candidate&)> divide) const {
    std::vector<candidate> out;
    for (const form& one : forms_) {
      const std::vector<keeping> ways = one.search->ways();
      for (std::size_t k = 0; k < ways.size(); ++k) {
        if (const result<> goes_on = report_progress(monitor(), "planning tiles", k, ways.size()); !goes_on)
          return goes_on.error();
        if (const std::optional<candidate> planned = one.search->planned(ways[k]))
          out.push_back(divide(*one.search, *planned));
      }
    }
    if (out.empty()) return failure({"every plan would compute some nodes too often"});
    return out;
  }

  result<tiled> on_grid() const {
    const std::optional<candidate> all = forms_[0].search->on_grid();
    return all ? written(*all) : failure({"the tiles would compute some nodes too often"});
  }

  /// The plan with the least product of memory and work, among those that repeat little. More may be repeated if that
  /// is the only way to save well over half of the memory.
  result<tiled> by_piece() const {
    const result<std::vector<candidate>> all = candidates([](const plan_search& search, const candidate& planned) {
      return search.divided(planned,
                            search.divided(planned, 0).peak_bytes / 2);  // what is far from the peak runs whole
    });
    if (!all) return all.error();
    const double least_work = std::ranges::min_element(*all, has_less_work)->work;
    const auto burden = [](const candidate& one) { return static_cast<double>(one.peak_bytes) * one.work; };
    const auto best_of = [&](double most_work, double most_bytes) {
      const candidate* best = nullptr;
      for (const candidate& one : *all)
        if (one.work <= most_work * least_work && static_cast<double>(one.peak_bytes) <= most_bytes &&
            (best == nullptr || burden(one) < burden(*best)))
          best = &one;
      return best;
    };
    const auto untouched_bytes = static_cast<double>(cost_at(before_, wanted_.sizes).peak_bytes);
    for (const auto& [most_work, share] : bargains)
      if (const candidate* best = best_of(most_work, share * untouched_bytes)) return written(*best);
    return written(*std::ranges::min_element(*all, has_less_work));
  }

  [[nodiscard]] static bool has_less_work(const candidate& a, const candidate& b) { return a.work < b.work; }
  [[nodiscard]] static bool is_leaner(const candidate& a, const candidate& b) {
    return std::pair(a.peak_bytes, a.work) < std::pair(b.peak_bytes, b.work);
  }

  /// The plan with the least work that meets the budget. An estimate may be a little low, so a written plan is
  /// measured, and the search is repeated with a tighter budget if it fails.
  result<tiled> within(std::int64_t budget) const {
    constexpr int attempts = 4;
    const bool fits_untouched = cost_at(before_, wanted_.sizes).peak_bytes <= budget;
    if (fits_untouched && !options_.piece) return untouched(budget);
    std::int64_t aim = budget;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      result<std::vector<candidate>> all =
          candidates([&](const plan_search& search, const candidate& planned) { return search.divided(planned, aim); });
      if (!all) return all.error();
      std::erase_if(*all, [&](const candidate& one) { return one.peak_bytes > aim; });
      if (all->empty()) break;
      const candidate& cheapest = *std::ranges::min_element(*all, has_less_work);
      result<tiled> out = written(cheapest);
      if (!out || out->after.peak_bytes <= budget) return out;
      aim = cheapest.peak_bytes - (out->after.peak_bytes - budget);
    }
    return fits_untouched ? untouched(budget) : leanest(budget);
  }

  result<tiled> leanest(std::int64_t budget) const {
    const result<std::vector<candidate>> all = candidates([](const plan_search& search, const candidate& planned) {
      return search.divided(planned, search.divided(planned, 0).peak_bytes);
    });
    if (!all) return all.error();
    result<tiled> out = written(*std::ranges::min_element(*all, is_leaner));
    if (!out || out->after.peak_bytes <= budget) return out;
    const std::string cause = out->obstacles.empty()
                                  ? ""
                                  : concat({"the largest node that cannot run on a tile is ", out->obstacles[0].node,
                                            ", since ", out->obstacles[0].reason, "; "});
    return failure(error_kind::request,
                   {"a budget of ", budget, " cannot be met; ", cause, "in bytes, the smallest that can is ",
                    std::min(out->after.peak_bytes, cost_at(before_, wanted_.sizes).peak_bytes)});
  }

  /// The simplified model, or the source itself if simplifying has raised its peak past the budget.
  result<tiled> untouched(std::int64_t budget) const {
    const cost_estimate plain = estimate_cost(*source_.plain.known);
    const bool is_plain = cost_at(plain, wanted_.sizes).peak_bytes <= budget;
    const cost_estimate& cost = is_plain ? plain : before_;
    tiled out{is_plain ? source_.plain.source() : annotated(original_), {}, cost_at(cost, wanted_.sizes), {}};
    if (!is_plain) set_assumptions(out.model, source_.origin.assumptions);
    if (!wanted_.sizes.empty()) out.peak_after = spelled(cost.intermediates, *source_.plain.known);
    return out;
  }

  result<tiled> written(const candidate& chosen) const {
    const auto is_whole = [](const division& how) { return how.is_whole(); };
    if (!options_.max_memory && std::ranges::all_of(chosen.divisions, is_whole)) {
      result<tiled> out = untouched(int64_max);
      out->obstacles = obstacles_in(*chosen.steps);
      return out;
    }
    for (const division& how : chosen.divisions)
      if (checked_product(how.counts).value_or(int64_max) > limits::tiles)
        return failure(error_kind::request,
                       {"the piece makes more than ", limits::tiles, " tiles; take a larger one, or a Loop"});
    constexpr std::int64_t first_opset_for_loops = 11;
    if (const std::int64_t opset = opset_of(original_.source().opsets, "").value_or(0);
        wanted_.loops && opset < first_opset_for_loops)
      return failure(error_kind::request,
                     {"a Loop over tiles takes opset ", first_opset_for_loops, ", and the model has ", opset});
    // A plan's analysis allows for empty inputs, and so may lack sizes that the one of `before_` has.
    const cost_estimate planned =
        options_.max_memory || wanted_.loops ? estimate_cost(chosen.steps->known()) : cost_estimate();
    if (const result<> counted =
            options_.max_memory ? check_memory_known(chosen.steps->known(), planned, wanted_.sizes) : result<>();
        !counted)
      return counted.error();
    result<model> made = write_model(chosen, monitor());
    if (!made) return made.error();
    std::vector<std::string> assumed = source_.plain.assumptions;
    for (std::string& item : taken_for_granted(chosen.steps->known(), {})) assumed.push_back(std::move(item));
    set_assumptions(*made, assumed);
    tiled out{std::move(*made), {}, {}, stretches_of(chosen), obstacles_in(*chosen.steps)};
    const result<analysis> checked = infer(out.model, original_.rules(), source_.plain.options);
    if (!checked) return failure(checked.error().kind, {"the tiled model is not valid: ", checked.error().message});
    if (wanted_.loops) {
      const result<std::int64_t> bytes = measured_peak(chosen, source_.plain.options, wanted_.sizes);
      if (!bytes) return bytes.error();
      out.after = cost_at(planned, wanted_.sizes);
      out.after.peak_bytes = *bytes;
      out.after.with_outputs = *bytes + at_most(before_.output_bytes, wanted_.sizes).value_or(0);
      out.after.multiply_adds = multiply_adds_of(chosen, wanted_.sizes);
    } else {
      out.after = cost_at(estimate_cost(*checked), wanted_.sizes);
    }
    if (!wanted_.sizes.empty()) out.peak_after = spelled(peak_of(chosen), chosen.steps->known());
    return out;
  }

  const analysis& original_;
  const slicing_table& inferers_;
  const tile_options& options_;
  cost_estimate before_;
  piece_source source_;
  tile_shape wanted_;
  std::vector<std::vector<value_dim>> named_dims_;  // by direction
  std::deque<form> forms_;
};

}  // namespace detail::tiling

GRAFT_INLINE result<tiled> tile(const model& source, const inference_table& rules, const slicing_table& inferers,
                                const rewrite_set& rewrites, const tile_options& options) {
  if (const result<> valid = detail::tiling::check_request(options); !valid) return valid.error();
  result<detail::piece_source> prepared = detail::prepare_pieces(source, rules, options.sizes);
  if (!prepared) return prepared.error();
  const result<std::shared_ptr<const analysis>> usual = usual_analysis(prepared->origin, options.sizes);
  if (!usual) return usual.error();
  return detail::tiling::tiler(std::move(*prepared), **usual, inferers, options).run(rewrites);
}

}  // namespace graft
