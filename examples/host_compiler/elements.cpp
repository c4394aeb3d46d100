#include "elements.hpp"
#include <cmath>
#include "schedule.hpp"
#include "spelling.hpp"

namespace host {
using graft::concat, graft::dtype, graft::expr, graft::reducer, graft::scalar, graft::scalar_kind, graft::scalar_parts;
using f = graft::scalar_function;

namespace {
bool has_lanes(dtype type) { return type == dtype::float32 || type == dtype::boolean; }

bool divides_integers(const scalar_parts& parts) {
  return parts.kind == scalar_kind::operation && parts.function >= f::divide && parts.function <= f::remainder &&
         !is_real(parts.type) && literal_of(parts.operands[1]).value_or(0) == 0;
}

/// A small whole exponent, or else 0.
int exponent_of(const scalar_parts& parts) {
  const double exponent = parts.function == f::power ? literal_of(parts.operands[1]).value_or(0) : 0;
  return exponent >= 1 && exponent <= 4 && exponent == std::floor(exponent) ? static_cast<int>(exponent) : 0;
}
}  // namespace

element_writer::element_writer(const graft::loop_program& program, weights_file& weights, c_function& function)
    : program_(program), weights_(weights), function_(function), blocks_(1) {}

void element_writer::line(graft::text_parts text) {
  blocks_.back().text.append(2 * blocks_.size(), ' ').append(concat(text)).append("\n");
}

void element_writer::open(graft::text_parts head, std::vector<expr> indices, bool may_be_skipped) {
  const block& outer = blocks_.back();
  blocks_.push_back({concat(head), "", std::move(indices), may_be_skipped ? entry::perhaps_never : entry::always,
                     outer.vector, outer.lanes, outer.is_one_lane});
}

void element_writer::close(std::size_t blocks) {
  for (; blocks > 0; --blocks) {
    const block inner = std::move(blocks_.back());
    blocks_.pop_back();
    line({inner.head, inner.head.empty() ? "{" : " {"});
    blocks_.back().text += inner.text;
    line({"}"});
  }
}

void element_writer::open_range(expr index, const std::string& begin, const std::string& end, bool in_lanes,
                                bool may_be_empty) {
  const std::string name = function_.index(index);
  open({"for (int64_t ", name, " = ", begin, "; ", name, " < ", end, "; ", name, in_lanes ? " += LANES)" : "++)"},
       {index}, may_be_empty);
  if (!in_lanes) return;
  const bool is_full = identical(floor_mod(extent_of(index), widest_vector), 0);
  blocks_.back().vector = index;
  blocks_.back().lanes = is_full ? "ALL" : declare(dtype::boolean, true, concat({"below(", end, " - ", name, ")"}));
}

void element_writer::open_loop(expr index, bool in_lanes, bool may_be_empty) {
  open_range(index, "0", function_.formula(extent_of(index)), in_lanes, may_be_empty);
}

void element_writer::open_branch(graft::text_parts head) {
  open(head);
  blocks_.back().is_entered = entry::by_choice;
}

void element_writer::open_each_lane() {
  const expr vector = blocks_.back().vector;
  const std::string name = function_.index(vector), first = declare(dtype::int64, false, name);
  open({"EACH_LANE(", lanes(), ")"}, {vector});
  blocks_.back().is_one_lane = true;
  line({"UNUSED const int64_t ", name, " = ", first, " + lane;"});
}

std::string element_writer::declare(dtype type, bool is_vector, const std::string& value, bool is_const) {
  std::string name = function_.fresh("t");
  line({is_const ? "const " : "",
        !is_vector               ? c_type(type)
        : type == dtype::boolean ? "mask"
                                 : "vec",
        " ", name, " = ", value, ";"});
  return name;
}

void element_writer::note(const scalar& root) {
  roots_.push_back(root);
  free_.merge(free_indices(root));
  unconditional_.merge(unconditional_parts(root));
}

void element_writer::provide(const scalar& part, const std::string& vector) {
  blocks_.back().known[&decompose(part)] = {declare(part.type(), true, vector), true};
}

std::pair<std::string, linear_form> element_writer::place_of(const scalar_parts& load, expr vector) {
  const graft::buffer source = as_read(program_, load, vector);
  const bool is_weight = program_[source_of(load)].role == graft::buffer_role::constant;
  return {is_weight ? function_.pointer(
                          {load.type, graft::buffer_id::none, weights_.offset_of(source_of(load), source.layout)})
                    : function_.pointer({load.type, source_of(load)}),
          linear_form(source, load.indices)};
}

void element_writer::store(graft::buffer_id target, const std::vector<expr>& position, const scalar& value) {
  note(value);
  const std::string pointer = function_.pointer({value.type(), target, 0, true});
  const linear_form address(program_[target], position);
  const expr vector = blocks_.back().vector, slope = vector.known() ? address.slope(vector) : expr();
  if (slope.known() && value.type() == dtype::float32) {
    const std::string all = compute_as(value, true), at = function_.formula(address);
    if (identical(slope, 1)) return line({"store(", pointer, ", ", at, ", ", all, ", ", lanes(), ");"});
    return line({"scatter(", pointer, ", ", at, ", ", function_.formula(slope), ", ", all, ", ", lanes(), ");"});
  }
  if (vector.known() && has_lanes(value.type())) (void)compute(value);
  if (vector.known()) open_each_lane();
  const std::string one = compute(value).text;
  line({pointer, "[", function_.formula(address), "] = ", one, ";"});
  if (vector.known()) close();
}

const element_writer::operand* element_writer::find(const scalar_parts& parts) const {
  const auto innermost =
      std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const block& one) { return one.known.contains(&parts); });
  return innermost != blocks_.rend() ? &innermost->known.at(&parts) : nullptr;
}

bool element_writer::varies(const scalar_parts& parts) const {
  return !blocks_.back().is_one_lane && is_among(blocks_.back().vector, free_.at(&parts));
}

/// Whether a part may only be computed where it is chosen, or is worth a branch.
bool element_writer::may_harm(const scalar_parts& parts) const {
  if (unconditional_.contains(&parts) || find(parts) != nullptr) return false;
  return parts.kind == scalar_kind::load || binds_indices(parts.kind) || divides_integers(parts) ||
         std::ranges::any_of(parts.operands, [&](const scalar& one) { return may_harm(decompose(one)); });
}

element_writer::operand element_writer::compute(const scalar& value) {
  const scalar_parts& parts = decompose(value);
  if (parts.kind == scalar_kind::number) return {c_real(parts.number, parts.type)};
  if (const operand* known = find(parts)) {
    if (!known->is_vector || !blocks_.back().is_one_lane) return *known;
    return {parts.type == dtype::boolean ? "(" + known->text + " >> lane & 1)" : known->text + "[lane]"};
  }
  const auto holds_it = [&](const block& one) {
    return one.is_entered == entry::perhaps_never ||
           (one.is_entered == entry::by_choice && !unconditional_.contains(&parts)) ||
           std::ranges::any_of(one.indices, [&](expr index) { return is_among(index, free_.at(&parts)); });
  };
  const auto first_inner = std::find_if(blocks_.rbegin(), blocks_.rend() - 1, holds_it).base();
  std::vector<block> inner(std::make_move_iterator(first_inner), std::make_move_iterator(blocks_.end()));
  blocks_.erase(first_inner, blocks_.end());
  const bool is_vector = varies(parts);
  operand made{computed_here(value, is_vector), is_vector};
  blocks_.back().known[&parts] = made;
  std::ranges::move(inner, std::back_inserter(blocks_));
  return find(parts)->is_vector && blocks_.back().is_one_lane ? compute(value) : made;
}

std::string element_writer::compute_as(const scalar& value, bool is_vector) {
  const operand own = compute(value);
  if (own.is_vector || !is_vector) return own.text;
  return value.type() == dtype::boolean ? "(" + own.text + " ? ALL : 0)" : "splat(" + own.text + ")";
}

std::string element_writer::computed_here(const scalar& value, bool is_vector) {
  const scalar_parts& parts = decompose(value);
  const bool is_at_hand = !is_vector || parts.type == dtype::float32;
  if (parts.kind == scalar_kind::choice && is_at_hand) return chosen(parts, is_vector);
  if (parts.kind == scalar_kind::reduction && is_at_hand) return reduced(parts, is_vector);
  if (parts.kind == scalar_kind::lookup && is_at_hand && !varies(decompose(parts.operands[0])))
    return looked_up(parts, is_vector);
  if (!is_vector) return declare(parts.type, false, single(parts));
  const std::optional<std::string> text = in_lanes(parts);
  return text ? declare(parts.type, true, *text) : lane_by_lane(value);
}

std::string element_writer::single(const scalar_parts& parts) {
  if (parts.kind == scalar_kind::formula)
    return concat({"(", c_type(parts.type), ")", function_.formula(parts.formula)});
  if (parts.kind == scalar_kind::load) {
    const auto [pointer, address] = place_of(parts, {});
    return concat({pointer, "[", function_.formula(address), parts.type == dtype::boolean ? "] != 0" : "]"});
  }
  const std::string a = compute(parts.operands.front()).text, b = compute(parts.operands.back()).text;
  if (parts.kind == scalar_kind::cast) return c_cast(a, parts.operands[0].type(), parts.type);
  if (divides_integers(parts)) {
    function_.may_fail = true;
    line({"if (", b, " == 0) return 1;"});
  }
  if (is_real(parts.type) && exponent_of(parts) != 0)
    return graft::join(std::vector(graft::to_index(exponent_of(parts)), a), " * ");
  return c_operation(parts.function, parts.operands[0].type(), a, b);
}

std::optional<std::string> element_writer::in_lanes(const scalar_parts& parts) {
  const expr vector = blocks_.back().vector;
  if (parts.kind == scalar_kind::formula && parts.type == dtype::boolean) return lanes_where(parts.formula);
  if (parts.kind == scalar_kind::load && parts.type == dtype::float32) {
    const expr slope = linear_form(as_read(program_, parts, vector), parts.indices).slope(vector);
    if (!slope.known()) return std::nullopt;
    const auto [pointer, address] = place_of(parts, vector);
    const std::string at = function_.formula(address);
    if (identical(slope, 1)) return concat({"load(", pointer, ", ", at, ", ", lanes(), ")"});
    return concat({"gather(", pointer, ", ", at, ", ", function_.formula(slope), ", ", lanes(), ")"});
  }
  const bool takes_vectors = std::ranges::all_of(parts.operands, has_lanes, &scalar::type);
  if ((parts.kind != scalar_kind::operation && parts.kind != scalar_kind::cast) || !takes_vectors) return std::nullopt;
  std::vector<std::string> operands(parts.operands.size());
  std::ranges::transform(parts.operands, operands.begin(), [&](const scalar& one) { return compute_as(one, true); });
  if (parts.kind == scalar_kind::cast) {
    if (parts.type == parts.operands[0].type()) return operands[0];
    return parts.type == dtype::boolean ? "m_not(v_equal(" + operands[0] + ", splat(0)))"
                                        : "blend(" + operands[0] + ", splat(1), splat(0))";
  }
  if (exponent_of(parts) != 0) return graft::join(std::vector(graft::to_index(exponent_of(parts)), operands[0]), " * ");
  if (vector_function(parts).empty()) return std::nullopt;
  return concat({vector_function(parts), "(", graft::join(operands), ")"});
}

/// Where a test compares the index with a bound, the lanes that pass it lie side by side.
std::optional<std::string> element_writer::lanes_where(expr test) {
  const expr vector = blocks_.back().vector;
  if (!mentions(test, vector)) return "(" + function_.formula(test) + " ? ALL : 0)";
  const graft::expr_parts parts = decompose(test);
  if (parts.kind == graft::expr_kind::all || parts.kind == graft::expr_kind::any) {
    std::vector<std::string> operands;
    for (const expr one : parts.operands) {
      const std::optional<std::string> own = lanes_where(one);
      if (!own) return std::nullopt;
      operands.push_back(*own);
    }
    return "(" + graft::join(operands, parts.kind == graft::expr_kind::all ? " & " : " | ") + ")";
  }
  const linear_form margin(parts.operands[0]);
  const expr slope = parts.kind == graft::expr_kind::non_negative ? margin.slope(vector) : expr();
  if (identical(slope, 1)) return "m_not(below(-" + function_.formula(margin) + "))";
  return identical(slope, -1) ? std::optional("below(" + function_.formula(margin) + " + 1)") : std::nullopt;
}

std::string element_writer::lane_by_lane(const scalar& value) {
  const bool is_bool = value.type() == dtype::boolean;
  std::string all = declare(value.type(), true, is_bool ? "0" : "splat(0)", false);
  open_each_lane();
  const std::string one = computed_here(value, false);
  line({all, is_bool ? " |= (mask)" + one + " << lane;" : "[lane] = " + one + ";"});
  close();
  return all;
}

std::string element_writer::chosen(const scalar_parts& parts, bool is_vector) {
  const operand test = compute(parts.operands[0]);
  if (!may_harm(decompose(parts.operands[1])) && !may_harm(decompose(parts.operands[2]))) {
    const std::string a = compute_as(parts.operands[1], is_vector), b = compute_as(parts.operands[2], is_vector);
    return declare(parts.type, is_vector,
                   test.is_vector ? concat({"blend(", test.text, ", ", a, ", ", b, ")"})
                                  : concat({test.text, " ? ", a, " : ", b}));
  }
  std::string out = declare(parts.type, is_vector, is_vector ? "splat(0)" : "0", false);
  for (const std::size_t side : {1U, 2U}) {
    const std::string active =
        test.is_vector ? declare(dtype::boolean, true, concat({lanes(), side == 1 ? " & " : " & ~", test.text}))
                       : lanes();
    open_branch({"if (", test.is_vector ? active : (side == 1 ? "" : "!") + test.text, ")"});
    blocks_.back().lanes = active;
    const std::string own = compute_as(parts.operands[side], is_vector);
    line({out, " = ", test.is_vector ? concat({"blend(", active, ", ", own, ", ", out, ")"}) : own, ";"});
    close();
  }
  return out;
}

std::string element_writer::looked_up(const scalar_parts& parts, bool is_vector) {
  const std::string given = compute(parts.operands[0]).text, extent = function_.formula(extent_of(parts.indices[0]));
  const std::string index = function_.index(parts.indices[0]);
  std::string out = declare(parts.type, is_vector, is_vector ? "splat(0)" : "0", false);
  function_.may_fail = true;
  open({}, parts.indices);
  line({"const int64_t ", index, " = from_start((int64_t)", given, ", ", extent, ");"});
  line({"if (", index, " < 0 || ", index, " >= ", extent, ") return 1;"});
  const std::string found = compute_as(parts.operands[1], is_vector);
  line({out, " = ", found, ";"});
  close();
  return out;
}

std::string element_writer::reduced(const scalar_parts& parts, bool is_vector) {
  if (parts.how >= reducer::place_of_max) return place_of_best(parts);
  const expr own_vector = is_vector || blocks_.back().is_one_lane ? expr() : vector_index_of(program_, parts);
  std::vector<expr> loops = parts.indices;
  std::stable_partition(loops.begin(), loops.end(), [&](expr index) { return !identical(index, own_vector); });
  std::string total = swept(parts, loops, own_vector, is_vector || own_vector.known());
  if (!own_vector.known()) return total;
  return declare(parts.type, false,
                 concat({parts.how == reducer::sum   ? "sum"
                         : parts.how == reducer::max ? "max"
                                                     : "min",
                         "_of(", total, ")"}));
}

/// Each loop has a total of its own, and a long one has one for each stretch, so that roundings do not pile up.
std::string element_writer::swept(const scalar_parts& parts, std::span<const expr> loops, expr own_vector,
                                  bool is_vector) {
  constexpr std::int64_t stretch = 512;
  if (loops.empty()) return compute_as(parts.operands[0], is_vector);
  const scalar neutral = neutral_of(parts.how, parts.type);
  note(neutral);
  const auto start = [&] { return declare(parts.type, is_vector, compute_as(neutral, is_vector), false); };
  const auto add_to = [&](const std::string& total, const std::string& term, bool is_masked) {
    const f function = parts.how == reducer::sum       ? f::add
                       : parts.how == reducer::product ? f::multiply
                       : parts.how == reducer::max     ? f::max
                                                       : f::min;
    const std::string next =
        is_vector
            ? concat({vector_function({.operands = {neutral}, .function = function}), "(", total, ", ", term, ")"})
            : c_operation(function, parts.type, total, term);
    line({total, " = ", is_masked ? concat({"blend(", lanes(), ", ", next, ", ", total, ")"}) : next, ";"});
  };
  const expr extent = extent_of(loops[0]);
  const bool in_lanes = identical(loops[0], own_vector), may_be_empty = !proved(extent >= 1);
  const bool is_long = parts.how == reducer::sum && is_real(parts.type) && !proved(extent <= 2 * stretch);
  std::string total = start(), part = total, begin = "0", end = function_.formula(extent);
  if (is_long) {
    begin = function_.fresh("from");
    open({"for (int64_t ", begin, " = 0; ", begin, " < ", end, "; ", begin, " += ", stretch, ")"}, {}, may_be_empty);
    end = concat({"least(", begin, " + ", stretch, ", ", end, ")"});
    part = start();
  }
  open_range(loops[0], begin, end, in_lanes, may_be_empty);
  add_to(part, swept(parts, loops.subspan(1), own_vector, is_vector), in_lanes);
  close();
  if (!is_long) return total;
  add_to(total, part, false);
  close();
  return total;
}

std::string element_writer::place_of_best(const scalar_parts& parts) {
  std::string place = declare(dtype::int64, false, "-1", false);
  const std::string best = declare(parts.operands[0].type(), false, "0", false);
  open_loop(parts.indices[0], false, !proved(extent_of(parts.indices[0]) >= 1));
  open_branch({"if (", function_.formula(parts.when.form()), ")"});
  const std::string next = compute(parts.operands[0]).text;
  line({"if (", place, " < 0 || ", next, parts.how == reducer::place_of_max ? " > " : " < ", best, ") ", best, " = ",
        next, ", ", place, " = ", function_.index(parts.indices[0]), ";"});
  close(2);
  line({place, " = most(", place, ", 0);"});
  return place;
}

}  // namespace host
