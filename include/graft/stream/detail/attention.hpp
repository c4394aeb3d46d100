// Streaming attention.
//
// A value with two dims of time, such as the scores, is *paired*. It is not computed until some node reduces one of
// those dims away. The definitions of the nodes between show which keys then count for each query. Those nodes are
// written for the queries of one step and those keys, which come from a state.
#pragma once

#include <graft/define/formulas.hpp>
#include <graft/slice/band.hpp>
#include <graft/slice/cuttable.hpp>
#include <graft/slice/settled.hpp>
#include <graft/stream/detail/blocks.hpp>

namespace graft::detail {

/// What the pass knows of the values that attention starts from.
class attention_sources {
 public:
  virtual ~attention_sources() = default;
  [[nodiscard]] virtual const streamed_value* streamed(value_id id) const = 0;
  [[nodiscard]] virtual bool is_fixed(value_id id) const = 0;
  /// Why a value that is neither of those cannot be had.
  [[nodiscard]] virtual error obstacle(value_id id) const = 0;
};

class attention_streamer {
 public:
  /// With `is_bounded`, a cache gets the size of the longest signal, and does not grow.
  attention_streamer(const analysis& known, const slicing_table& inferers, const attention_sources& sources,
                     index_formulas& formulas, stream_writer& out, bool is_bounded)
      : known_(known),
        sources_(sources),
        formulas_(formulas),
        out_(out),
        writer_(known, inferers, out),
        is_bounded_(is_bounded),
        makers_(producers(known.source().main)),
        cases_(formulas),
        query_(known.space().symbols.symbol("query?", {0, limits::stream_length}, symbol_origin::lost)),
        key_(known.space().symbols.symbol("key?", {0, limits::stream_length}, symbol_origin::lost)) {}

  /// For a node that reads a paired value, and whose first output has one dim of time. The error is about another node.
  result<> run(step_context c, const node& op) {
    const std::optional<std::size_t> dim = c.time_dim();
    const std::optional<timing> own = dim ? c.own_timing(*dim) : std::nullopt;
    if (!dim) c.unsupported({"it needs the whole signal"});
    if (!own) return {};
    plan_ = {.length = own->length, .chunk = own->chunk};
    hidden_ = true;
    const result<std::size_t> last = plan_node(op, {{*dim, time_role::query}}, 0);
    if (!last) return last.error();
    auto found = bands_.find(hidden_.form());
    if (hidden_.known() && found == bands_.end())
      found = bands_.emplace(hidden_.form(), key_band::of(hidden_, query_, key_)).first;
    if (found == bands_.end() || !found->second) {
      c.unsupported({found == bands_.end() ? "its mask is too large" : found->second.error().message});
      return {};
    }
    key_band band = *found->second;
    if (is_bounded_) band.look_back_at_most(bounds(plan_.length).hi - 1);
    if (!c.fits(plan_.chunk, band.period())) return {};
    const timing when = place_in_time(band, *dim);
    const result<value_id> made = writer_.write(plan_, *last);
    if (!made) return made.error();
    c.give(0, *made, when);
    return {};
  }

  [[nodiscard]] double mildest_mask() const { return mildest_mask_; }

  /// Null unless the value is the first output of a node.
  [[nodiscard]] const node* maker_of(value_id id) const {
    const node_id maker = makers_[to_index(id)];
    const node* op = maker != node_id::none ? &known_.source().main.nodes[to_index(maker)] : nullptr;
    return op != nullptr && op->outputs[0] == id ? op : nullptr;
  }

 private:
  [[nodiscard]] std::size_t add(block made) {
    plan_.blocks.push_back(std::move(made));
    return plan_.blocks.size() - 1;
  }

  result<std::size_t> plan_value(value_id id, const time_roles& roles, std::size_t depth) {
    const auto same =
        std::ranges::find_if(plan_.blocks, [&](const block& one) { return one.value == id && one.roles == roles; });
    if (same != plan_.blocks.end()) return to_index(same - plan_.blocks.begin());
    if (roles.empty()) return sources_.is_fixed(id) ? result<std::size_t>(add({id, roles})) : sources_.obstacle(id);
    if (const defined_tensor* formula = formulas_.of(id);
        formula != nullptr && is_plain_formula(formula->element(), out_.time()))
      return add({.value = id, .roles = roles, .formula = formula});
    const streamed_value* signal = sources_.streamed(id);
    if (roles.size() == 1 && signal != nullptr && !signal->is_folded() && signal->chunk == plan_.chunk &&
        (roles.begin()->second == time_role::query || !is_kept_earlier(id, roles)))
      return add({.value = id, .roles = roles, .signal = *signal});
    const node* maker = maker_of(id);
    if (maker == nullptr || depth > limits::nesting || (roles.size() == 1 && signal == nullptr))
      return sources_.obstacle(id);
    return plan_node(*maker, roles, depth + 1);
  }

  /// Whether keys are only moved or scaled after a value that is smaller, as grouped keys are repeated.
  [[nodiscard]] bool is_kept_earlier(value_id id, time_roles roles) const {
    constexpr int farthest = 8;
    const auto size_of = [&](value_id value) { return simplified(product(known_[value].dims)); };
    const expr size = size_of(id);
    for (int count = 0; count < farthest && maker_of(id) != nullptr; ++count) {
      const node& maker = *maker_of(id);
      result<node_roles> found = node_roles::of(known_, maker, roles, plan_.length, out_.time());
      if (!found) return false;
      std::erase_if(found->inputs, [&](const auto& input) { return sources_.is_fixed(maker.inputs[input.first]); });
      const auto keeps_zero = [](const scalar_parts* one) {
        return one->kind == scalar_kind::load ||
               (one->kind == scalar_kind::operation && one->function == scalar_function::multiply);
      };
      if (found->inputs.size() != 1 || !std::ranges::all_of(parts_of(found->defined.element()), keeps_zero))
        return false;
      id = maker.inputs[found->inputs.begin()->first];
      roles = found->inputs.begin()->second;
      if (sources_.streamed(id) == nullptr || roles.size() != 1) return false;
      if (!identical(size_of(id), size) && proved(size_of(id) <= size)) return true;
    }
    return false;
  }

  result<std::size_t> plan_node(const node& op, const time_roles& roles, std::size_t depth) {
    const inference_table::row row = known_.operator_of(op);
    result<node_roles> found = node_roles::of(known_, op, roles, plan_.length, out_.time());
    if (!found) return found.error();
    block made{.value = op.outputs[0], .roles = roles, .op = &op};
    for (const auto& [port, own] : found->inputs) {
      result<std::size_t> input = plan_value(op.inputs[port], own, depth);
      if (!input) return input;
      made.inputs[port] = *input;
    }
    for (std::size_t port = 0; port < op.inputs.size(); ++port)
      if (!made.inputs.contains(port) && !sources_.is_fixed(op.inputs[port])) made.sizes.push_back(port);
    const auto of_load = [&](const scalar_parts& load) { return cases_.at(op.inputs[load.source], load.indices); };
    case_finder finder(of_load);
    if (roles.size() == 2 && !cases_.has(made.value))
      cases_.set(made.value, found->defined.indices(), finder.of(found->defined.element()));
    if (!found->over_keys.empty()) {
      const auto asks = std::ranges::find(roles, time_role::query, &time_roles::value_type::second);
      made.filled = filler_for(*found, op);
      if (asks == roles.end() || !made.filled || row.decl->random)
        return failure_at(known_.source().main, op, {" cannot be streamed: no mask can hide a key from it"});
      for (const auto& [reduction, index] : found->over_keys) {
        const expr query = found->defined.indices()[asks->first], key = index;
        hidden_ = hidden_ && condition(substitute(finder.where_neutral(*reduction).form(), [&](expr symbol) {
                    return identical(symbol, query) ? query_ : identical(symbol, key) ? key_ : symbol;
                  }));
      }
    }
    mildest_mask_ = std::max(mildest_mask_, finder.mildest_mask());
    return add(std::move(made));
  }

  /// A step has keys that lie outside the signal. This finds the paired input, and the number in it, that hide a key.
  [[nodiscard]] std::optional<block::filler> filler_for(const node_roles& found, const node& op) const {
    for (const auto& [port, own] : found.inputs) {
      const dtype type = known_[op.inputs[port]].type;
      for (const double number : {0.0, type == dtype::boolean ? 1 : is_floating(type) ? -HUGE_VAL : 0}) {
        const auto of_load = [&, wanted = port](const scalar_parts& load) {
          return load.source == wanted ? settled_cases{{true, number}} : settled_cases();
        };
        case_finder finder(of_load);
        const auto is_neutral = [&](const auto& reduction) { return proved(finder.where_neutral(*reduction.first)); };
        if (own.size() == 2 && std::ranges::all_of(found.over_keys, is_neutral)) return block::filler{port, number};
      }
    }
    return std::nullopt;
  }

  /// The queries wait until the last key that they see has come.
  [[nodiscard]] timing place_in_time(const key_band& band, std::size_t dim) {
    const auto latest = [&](time_role role) {
      std::int64_t delay = 0;
      for (const block& one : plan_.blocks)
        if (one.signal && one.roles.begin()->second == role) delay = std::max(delay, one.signal->least_delay());
      return delay;
    };
    plan_.passes_end = out_.takes_any_chunk() || plan_.chunk > 1 || band.most_ahead() > 0 ||
                       latest(time_role::query) + latest(time_role::key) > 0;
    timing when{.dim = dim, .chunk = plan_.chunk};
    for (block& one : plan_.blocks) {
      if (!one.signal) continue;
      time_reach reach = one.signal->reach;
      if (one.roles.begin()->second == time_role::key) {
        reach = out_.reach_past_ends(*one.signal);
        // A weight of 0 does not make up for a NaN.
        one.signal =
            out_.shifted(out_.padded(*one.signal, {1, plan_.passes_end ? 1 : 0}, plan_.length + 2), 1, plan_.length);
        reach.history +=
            band.most_back() ? static_cast<double>(band.most_back().value_or(0)) * out_.pace(when) : HUGE_VAL;
        reach.look_ahead += static_cast<double>(band.most_ahead()) * out_.pace(when);
      }
      when.reach = when.reach.covering(reach);
    }
    const std::int64_t key_delay = std::max(latest(time_role::key), out_.delay_to_see_end(when.chunk, plan_.length));
    when.delay = std::max(latest(time_role::query), key_delay);
    const auto seen = [&] {
      const auto [first, end] = band.keys_of(when.current().first, when.current().end());
      return moving_range{first, end - first};
    };
    while (seen().end() > plan_.chunk - key_delay) ++when.delay;
    plan_.queries = when.current();
    plan_.grows = !band.most_back();
    plan_.keys = plan_.grows ? moving_range{-key_delay, plan_.chunk} : seen();
    return when;
  }

  const analysis& known_;
  const attention_sources& sources_;
  index_formulas& formulas_;
  stream_writer& out_;
  block_writer writer_;
  bool is_bounded_;
  std::vector<node_id> makers_;
  settled_values cases_;
  expr query_, key_;
  std::unordered_map<expr, result<key_band>> bands_;  // by what they hide
  double mildest_mask_ = -HUGE_VAL;
  // Of the node at hand.
  attention_plan plan_;
  condition hidden_;
};

}  // namespace graft::detail
