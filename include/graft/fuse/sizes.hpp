// The integer arithmetic that comes before a run: from the dims of the inputs to every size and offset.
#pragma once

#include <graft/fuse/buffers.hpp>

namespace graft {

/// The result of a step of a size program, which is also the position of that step.
enum class size_slot : std::uint32_t {};
[[nodiscard]] constexpr std::size_t to_index(size_slot slot) { return static_cast<std::size_t>(slot); }

/// Every slot is an int64. A truth is 0 or 1, and a float32 is its bits.
enum class size_operation : std::uint8_t {
  constant,  // `number`
  dim,       // dim `number` of the input `input`
  check,     // the run is refused unless operand 0 is true, for the reason `number`
  add,       // these two refuse the run if they overflow, for the reason 0
  multiply,
  floor_div,  // as in Python, but 0 for a divisor of 0, which only a select may drop. Its overflow counts too
  floor_mod,
  min,
  max,
  select,  // operand 1 if operand 0 is true, and otherwise operand 2
  equal,
  at_most,
  to_float,
  float_multiply,
  float_divide,
  float_min,
  float_max,
  float_floor,  // these two give an integer, and count one of 2^62 or more as an overflow
  float_ceil
};

struct size_step {
  size_operation operation = size_operation::constant;
  std::vector<size_slot> operands{};
  std::int64_t number = 0;
  std::size_t input = 0;
  friend auto operator<=>(const size_step&,
                          const size_step&) = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// A list of steps without branches, in which nothing is computed twice. A host prints it in its own language. The
/// steps follow the form of each formula, so a check is kept although the arena has assumed it.
class size_program {
 public:
  /// Reads the symbols among the dims of an input, and checks their ranges and all other dims. A dim that is a formula
  /// has to come after its symbols.
  void bind(std::size_t input, std::string_view name, std::span<const expr> dims);
  /// Binds the inputs of a model, and checks its assumptions, its guards and its presumptions.
  void bind(const analysis& known);
  void require(condition holds, std::string reason);
  /// Computes the named sizes of a plan, and checks that no buffer has a negative dim or too many bytes.
  void add(const loop_program& program, const buffer_plan& plan);
  /// The slot that holds a formula.
  size_slot add(expr formula);

  [[nodiscard]] const std::vector<size_step>& steps() const { return steps_; }
  /// Why a run may be refused. The first is an overflow.
  [[nodiscard]] const std::vector<std::string>& reasons() const { return reasons_; }
  /// An error if some formula was unknown, or had a symbol that no input gives.
  result<> verdict() const { return fault_.empty() ? result<>() : error{fault_}; }

  /// The value of every slot, or the reason for which these dims are refused.
  [[nodiscard]] result<std::vector<std::int64_t>> run(std::span<const std::vector<std::int64_t>> input_dims) const;

 private:
  size_slot step(size_step next);
  size_slot added(expr formula);
  size_slot added_float(expr form);
  void check(size_slot truth, std::string reason);

  std::vector<size_step> steps_;
  std::vector<std::string> reasons_{"a size overflows"};
  std::map<size_step, size_slot> slots_;
  std::unordered_map<expr, size_slot> formulas_;
  std::set<size_slot> checked_;
  std::string fault_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/fuse/sizes.ipp>
#endif
