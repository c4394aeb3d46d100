// Writing trees as C statements inside loops.
//
// Each part is computed once, in the outermost block in which its indices have their values. A part that depends on the
// loop that runs in lanes is a vector: of floats, or with one bit for each bool. One that has no such form is computed
// lane by lane.
#pragma once

#include "function.hpp"
#include "weights.hpp"

namespace host {

class element_writer {
 public:
  struct operand {
    std::string text;  // a name or a literal
    bool is_vector = false;
  };

  element_writer(const graft::loop_program& program, weights_file& weights, c_function& function);

  void line(graft::text_parts text);
  /// A block in which `indices` get their values. Nothing that is needed inside is computed before it if it may be
  /// skipped.
  void open(graft::text_parts head, std::vector<graft::expr> indices = {}, bool may_be_skipped = false);
  void open_loop(graft::expr index, bool in_lanes, bool may_be_empty = false);
  void close(std::size_t blocks = 1);

  /// Says that the innermost block has a part already, as this vector.
  void provide(const graft::scalar& part, const std::string& vector);
  void store(graft::buffer_id target, const std::vector<graft::expr>& position, const graft::scalar& value);

  /// The pointer to the buffer of a load, and the number of its element.
  [[nodiscard]] std::pair<std::string, linear_form> place_of(const graft::scalar_parts& load, graft::expr vector);
  /// The names of the active lanes of the innermost block.
  [[nodiscard]] const std::string& lanes() const { return blocks_.back().lanes; }
  [[nodiscard]] std::string finish() && { return std::move(blocks_[0].text); }

 private:
  enum class entry : std::uint8_t { always, by_choice, perhaps_never };
  struct block {
    std::string head{}, text{};
    std::vector<graft::expr> indices{};
    entry is_entered = entry::always;
    graft::expr vector{};
    std::string lanes = "ALL";
    bool is_one_lane = false;
    std::unordered_map<const graft::scalar_parts*, operand> known{};
  };

  void note(const graft::scalar& root);
  void open_range(graft::expr index, const std::string& begin, const std::string& end, bool in_lanes,
                  bool may_be_empty);
  void open_branch(graft::text_parts head);
  void open_each_lane();
  [[nodiscard]] std::string declare(graft::dtype type, bool is_vector, const std::string& value, bool is_const = true);

  [[nodiscard]] const operand* find(const graft::scalar_parts& parts) const;
  [[nodiscard]] bool varies(const graft::scalar_parts& parts) const;
  [[nodiscard]] bool may_harm(const graft::scalar_parts& parts) const;
  [[nodiscard]] operand compute(const graft::scalar& value);
  [[nodiscard]] std::string compute_as(const graft::scalar& value, bool is_vector);
  [[nodiscard]] std::string computed_here(const graft::scalar& value, bool is_vector);

  [[nodiscard]] std::string single(const graft::scalar_parts& parts);
  [[nodiscard]] std::optional<std::string> in_lanes(const graft::scalar_parts& parts);
  [[nodiscard]] std::optional<std::string> lanes_where(graft::expr test);
  [[nodiscard]] std::string lane_by_lane(const graft::scalar& value);
  [[nodiscard]] std::string chosen(const graft::scalar_parts& parts, bool is_vector);
  [[nodiscard]] std::string looked_up(const graft::scalar_parts& parts, bool is_vector);
  [[nodiscard]] std::string reduced(const graft::scalar_parts& parts, bool is_vector);
  [[nodiscard]] std::string swept(const graft::scalar_parts& parts, std::span<const graft::expr> loops,
                                  graft::expr own_vector, bool is_vector);
  [[nodiscard]] std::string place_of_best(const graft::scalar_parts& parts);

  const graft::loop_program& program_;
  weights_file& weights_;
  c_function& function_;
  std::vector<block> blocks_;
  std::vector<graft::scalar> roots_;
  std::unordered_map<const graft::scalar_parts*, std::vector<graft::expr>> free_;
  std::unordered_set<const graft::scalar_parts*> unconditional_;
};

}  // namespace host
