// The graph as the tiler sees it: a list of steps, the dims that tiles divide, and the axes that each step has there.
//
// A *step* is a node, or a quantized group of nodes. A *direction* is one of the two ways in which tiles divide a
// value, such as rows and columns. A dim is given a direction together with all dims that are the same axis, so that a
// step whose output is cut in some direction finds its inputs cut in the same one.
#pragma once

#include <graft/cost/estimate.hpp>
#include <graft/rewrite/formula_nodes.hpp>
#include <graft/rewrite/rounding.hpp>
#include <graft/rewrite/tile/keys.hpp>
#include <graft/slice/cuttable.hpp>
#include <graft/slice/trace.hpp>

namespace graft::detail::tiling {

/// Tiles have rows and columns. Where only one dim is cut, they have only rows.
inline constexpr std::size_t directions = 2;
template <class T> using by_direction = std::array<T, directions>;

/// The dim of a value that is cut in each direction.
using cut_dims = by_direction<std::optional<std::size_t>>;

struct tile_axis : cuttable_axis {
  bool pads_exactly = false;  // whether a piece may be given any padding
  bool edits_pieces = false;
  bool in_loop = false;

  /// How much of the row lies before an input, and after it.
  [[nodiscard]] margins around(placement input) const {
    return {max(-input.shift, 0), max(unless_empty(input_extent + input.shift - input.extent, output_extent), 0)};
  }

  /// Whether an input may be made piece by piece. Otherwise the pieces are cut out of the whole of it.
  [[nodiscard]] bool takes_pieces_of(std::size_t port) const {
    constexpr std::int64_t most_around = 64;
    if (!placed.contains(port)) return input_dim(port).has_value();
    const placement input = placed.at(port);
    const std::optional<std::int64_t> spare =
        placed.size() == 1 && proved(input.shift >= 0) ? 0 : (around(input).before + around(input).after).constant();
    return input.shift.is_constant() && spare && (!in_loop || *spare <= most_around) && !identical(input.extent, 0);
  }

  /// What has to be made of such an input for `read`. That is never nothing, even where `read` lies beside it.
  [[nodiscard]] range made_for(std::size_t port, range read) const {
    if (!placed.contains(port)) return read;
    const placement input = placed.at(port);
    const range own{read.begin + input.shift, read.end + input.shift};
    if (!in_loop) return {clamp(own.begin, 0, input.extent - 1), clamp(own.end, 1, input.extent)};
    return placed.size() == 1 ? own : range{own.begin - around(input).after, own.end + around(input).before};
  }
};
/// The axis of a step in each direction, or null.
using step_axes = by_direction<const tile_axis*>;

/// A node, or a whole quantized group. It reads and makes stored values, so that no cut falls inside a group.
struct step {
  node_id id = node_id::none;
  const node* op = nullptr;
  const node* quantizer = nullptr;  // of its output, in a group
  value_list inputs{}, outputs{};   // by port
  value_list reads{};               // what has to be there before it runs
  expr work = 0, scratch = 0;
  bool varies = false;
  /// It only reads dims, and they are formulas. So its input need not exist as a whole.
  bool is_formula = false;
};

/// Whether each tile is written out with its own numbers, or all are the iterations of a Loop.
enum class tile_form : std::uint8_t { unrolled, loop };

/// It refers to the analysis.
class step_graph {
 public:
  step_graph(const analysis& known, const slicing_table& inferers, tile_form form)
      : known_(known),
        inferers_(inferers),
        form_(form),
        lives_(known),
        fragile_(values_before_jumps(known)),
        axes_(known, inferers),
        keys_(known),
        values_(known.source().main.values.size()) {
    find_quantization();
    for (const node_cost& cost : estimate_cost(known).nodes) add_step(cost);
    checked_.resize(steps_.size());
  }

  [[nodiscard]] const analysis& known() const { return known_; }
  [[nodiscard]] const slicing_table& inferers() const { return inferers_; }
  [[nodiscard]] const graph& source() const { return known_.source().main; }
  [[nodiscard]] const std::vector<step>& steps() const { return steps_; }
  [[nodiscard]] const liveness& lives() const { return lives_; }

  /// The step that makes a value, if one does.
  [[nodiscard]] std::optional<std::size_t> producer(value_id id) const { return values_[to_index(id)].producer; }
  /// The node that dequantizes a stored value into this one, if it is no step of its own; otherwise null.
  [[nodiscard]] const node* dequantizer(value_id id) const {
    return id != value_id::none ? values_[to_index(id)].dequantizer : nullptr;
  }
  /// For a stored value that is dequantized again, the node that quantizes it; otherwise null.
  [[nodiscard]] const node* quantizer(value_id id) const {
    return values_[to_index(id)].is_dequantized ? values_[to_index(id)].quantizer : nullptr;
  }

  // Directions.

  /// Says that tiles divide this dim, and all that are the same axis, unless it has a direction already.
  void direct(value_dim start, std::size_t direction) {
    if (direction_of(start)) return;
    for (const value_dim at : axes_.trace(start).dims) values_[to_index(at.value)].directed.emplace(at.dim, direction);
  }

  /// Directs every dim whose size depends on `symbol`.
  void direct(expr symbol, std::size_t direction) {
    for (std::size_t k = 0; k < values_.size(); ++k) {
      const auto id = static_cast<value_id>(k);
      for (std::size_t dim = 0; dim < known_[id].dims.size(); ++dim)
        if (mentions(known_[id].dims[dim], symbol)) direct({id, dim}, direction);
    }
  }

  /// Directs the last two dims that windows sweep. If that misses the largest value, its longest dim is directed too.
  void direct_images() {
    for (const std::size_t least : {directions, std::size_t{1}}) {
      for (const step& one : steps_) {
        std::vector<std::size_t> swept;
        for (const axis_description& along : axes_.axes(one.id))
          if (one.varies && is_spatial(along) && along.outputs[0].port == 0) swept.push_back(along.outputs[0].dim);
        for (std::size_t d = 0; d < least && swept.size() >= least; ++d)
          direct({one.op->outputs[0], swept[swept.size() - least + d]}, d);
      }
    }
    direct_largest();
  }

  [[nodiscard]] std::optional<std::size_t> direction_of(value_dim at) const {
    const auto& directed = values_[to_index(at.value)].directed;
    const auto found = directed.find(at.dim);
    return found != directed.end() ? std::optional(found->second) : std::nullopt;
  }
  [[nodiscard]] bool is_directed(value_id id) const {
    return id != value_id::none && !values_[to_index(id)].directed.empty();
  }
  /// Whether it has two dims of one direction, as the scores of an attention do.
  [[nodiscard]] bool is_square(value_id id) const {
    by_direction<std::size_t> count{};
    for (const auto& [dim, direction] : values_[to_index(id)].directed) ++count[direction];
    return std::max(count[0], count[1]) > 1;
  }

  // Axes.

  /// The axis of a step through a dim of an output, or null if the step cannot be cut there.
  [[nodiscard]] const tile_axis* axis_through(std::size_t index, cut output) const {
    const std::span<const axis_description> all = axes_.axes(steps_[index].id);
    for (std::size_t k = 0; k < all.size(); ++k)
      if (all[k].kind.pieces == combine::concatenate &&
          std::ranges::find(all[k].outputs, output) != all[k].outputs.end())
        return usable(index, k);
    return nullptr;
  }

  /// The band of keys that a step reads, where `queries` is cut. Null if it has none.
  [[nodiscard]] const key_axis* keys_of(std::size_t index, const tile_axis& queries) const {
    return queries.reduces() ? nullptr : keys_.of(*steps_[index].op, queries.output_dim());
  }

  /// How a step is cut where nothing after it decides: along the first directed dims that it passes on, or else along
  /// those that it reduces.
  [[nodiscard]] step_axes own_axes(std::size_t index) const {
    const step& one = steps_[index];
    step_axes out{};
    if (!one.varies || one.outputs.empty() || one.outputs[0] == value_id::none) return out;
    for (const auto& [dim, direction] : values_[to_index(one.op->outputs[0])].directed)
      if (out[direction] == nullptr && !identical(known_[one.outputs[0]].dims[dim], 1))
        out[direction] = axis_through(index, {0, dim});
    if (out != step_axes{}) return out;
    const std::span<const axis_description> all = axes_.axes(one.id);
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (!can_combine(one, all[k].kind.pieces) || all[k].inputs.empty()) continue;
      const cut from = all[k].inputs[0];
      const std::optional<std::size_t> direction = direction_of({one.op->inputs[from.port], from.dim});
      if (direction && out[*direction] == nullptr) out[*direction] = usable(index, k);
    }
    return out;
  }

  /// Whether some step hands out parts of a directed dim to several outputs.
  [[nodiscard]] bool splits_directed_dim() const {
    return std::ranges::any_of(steps_, [&](const step& one) {
      return one.varies && one.outputs.size() > 1 &&
             std::ranges::any_of(axes_.axes(one.id), [&](const axis_description& along) {
               return !along.shifts.empty() &&
                      direction_of({one.op->inputs[along.inputs[0].port], along.inputs[0].dim});
             });
    });
  }

  /// Why a step runs whole, although it reads or makes a directed dim. Empty if that is not so.
  [[nodiscard]] std::string obstacle(std::size_t index) const {
    const step& one = steps_[index];
    const auto is_divided = [&](value_id id) { return is_directed(id) && known_[id].from_data; };
    if (!one.varies || one.is_formula || own_axes(index) != step_axes{} ||
        (std::ranges::none_of(one.reads, is_divided) && std::ranges::none_of(one.outputs, is_divided)))
      return {};
    for (const auto& [position, verdict] : checked_[index])
      if (!verdict) return verdict.error().message;
    return why_no_axis(known_, inferers_, *one.op);
  }

 private:
  struct value_notes {
    std::optional<std::size_t> producer;
    const node *quantizer = nullptr, *dequantizer = nullptr;
    const node* quantized_by = nullptr;  // of the real output of a group
    bool is_dequantized = false;
    std::map<std::size_t, std::size_t> directed;  // by dim
  };

  [[nodiscard]] static bool is_spatial(const axis_description& along) {
    return !along.outputs.empty() && along.shifts.empty() &&
           (along.is<axis::sliding_window>() || along.is<axis::sliding_window_grad>() ||
            along.geometry.outside.sees != border::kind::unstated);
  }
  /// Partial sums round otherwise than the whole does, which shows in a narrow type and before a jump.
  [[nodiscard]] bool can_combine(const step& one, combine how) const {
    return how != combine::none && how != combine::concatenate && how != combine::select_again &&
           one.outputs.size() == 1 && one.quantizer == nullptr && is_real(known_[one.outputs[0]].type) &&
           (how == combine::max || how == combine::min || !makes_any(*one.op, fragile_));
  }

  void find_quantization() {
    const auto about = [&](value_id id) -> const fact& { return known_[id]; };
    for (const node& op : source().nodes) {
      const operator_properties kind = known_.properties_of(op);
      if (!(kind.quantizing || kind.dequantizing) || !has_one_scale(op, about)) continue;
      const value_role made = lives_[op.outputs[0]].role;
      if (kind.quantizing) {
        values_[to_index(op.outputs[0])].quantizer = &op;
        if (lives_[op.inputs[0]].role == value_role::unstored) values_[to_index(op.inputs[0])].quantized_by = &op;
      } else if (made != value_role::constant) {
        if (made != value_role::output) values_[to_index(op.outputs[0])].dequantizer = &op;
        values_[to_index(op.inputs[0])].is_dequantized = true;
      }
    }
  }

  void add_step(const node_cost& cost) {
    const node& op = source().nodes[to_index(cost.id)];
    const value_id first = op.outputs.empty() ? value_id::none : op.outputs[0];
    if (first != value_id::none && (dequantizer(first) != nullptr || producer(first))) return;  // part of another step
    const auto stored = [&](value_id id) { return dequantizer(id) != nullptr ? dequantizer(id)->inputs[0] : id; };
    step one{.id = cost.id, .op = &op, .outputs = op.outputs};
    one.work = cost.multiply_adds.known() ? cost.multiply_adds : 0;
    one.scratch = cost.scratch.known() ? cost.scratch : 0;
    one.quantizer = first != value_id::none ? values_[to_index(first)].quantized_by : nullptr;
    if (one.quantizer != nullptr) one.outputs = one.quantizer->outputs;
    one.is_formula = is_formula_node(known_, op);
    for (const value_id input : op.inputs) one.inputs.push_back(stored(input));
    for (const value_id input : one.is_formula ? value_list() : values_read(source(), op)) {
      one.reads.push_back(stored(input));
      if (stored(input) != input && lives_[input].role != value_role::unstored && lives_[input].bytes.known())
        one.scratch += lives_[input].bytes;
    }
    for (const value_id output : one.outputs) {
      if (output == value_id::none) continue;
      values_[to_index(output)].producer = steps_.size();
      one.varies = lives_[output].role != value_role::constant;
    }
    steps_.push_back(std::move(one));
  }

  void direct_largest() {
    std::optional<std::size_t> largest;
    const auto bytes = [&](std::size_t index) { return lives_[steps_[index].outputs[0]].bytes.constant().value_or(0); };
    for (std::size_t index = 0; index < steps_.size(); ++index)
      if (steps_[index].varies && steps_[index].outputs[0] != value_id::none &&
          (!largest || bytes(index) > bytes(*largest)))
        largest = index;
    if (!largest || is_directed(steps_[*largest].outputs[0])) return;
    const value_id id = steps_[*largest].outputs[0];
    const std::span<const expr> dims = known_[id].dims;
    const auto longest = std::ranges::max_element(dims, [](expr a, expr b) { return a.constant() < b.constant(); });
    if (longest != dims.end()) direct({id, to_index(longest - dims.begin())}, 0);
  }

  [[nodiscard]] const tile_axis* usable(std::size_t index, std::size_t position) const {
    auto found = checked_[index].find(position);
    if (found == checked_[index].end())
      found = checked_[index].emplace(position, check(steps_[index], axes_.axes(steps_[index].id)[position])).first;
    return found->second ? &*found->second : nullptr;
  }

  [[nodiscard]] result<tile_axis> check(const step& one, const axis_description& declared) const {
    const slicing_entry& traits = *known_.operators().resolve(*one.op, inferers_).row.entry;
    if (traits.piece == nullptr) return error{"its operator has no piece rule"};
    const piece_probe probe(known_, inferers_, *one.op);
    result<cuttable_axis> way = probe.check(declared);
    if (!way) return way.error();
    if (const result<> moves =
            form_ == tile_form::loop && traits.edits_pieces ? probe.check_moving_piece(*way) : result<>();
        !moves)
      return moves.error();
    // A tile at an end has all of that end's padding, or a part of it.
    const window& w = declared.geometry.sweep;
    const std::array<margins, 4> tried{{{w.before, 0}, {0, w.after}, {min(w.before, 1), 0}, {0, min(w.after, 1)}}};
    const auto is_taken = [&](margins padding) { return probe.takes_padding(*way, padding); };
    const bool pads_exactly = traits.edits_pieces && way->may_pad_exactly() && std::ranges::all_of(tried, is_taken);
    return tile_axis{std::move(*way), pads_exactly, traits.edits_pieces, form_ == tile_form::loop};
  }

  const analysis& known_;
  const slicing_table& inferers_;
  tile_form form_;
  liveness lives_;
  std::vector<bool> fragile_;
  axis_graph axes_;
  mutable key_axes keys_;
  std::vector<value_notes> values_;
  std::vector<step> steps_;
  mutable std::vector<std::map<std::size_t, result<tile_axis>>> checked_;  // by step, and by the position of the axis
};

}  // namespace graft::detail::tiling
