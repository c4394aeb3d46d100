#include "nests.hpp"
#include "elements.hpp"

namespace host {
using graft::concat, graft::dtype, graft::expr, graft::loop_nest;

namespace {

expr count_of(std::span<const expr> indices) {
  expr count = 1;
  for (const expr index : indices) count *= extent_of(index);
  return count;
}

/// A dense tensor with one dim for each index.
graft::buffer buffer_over(const std::vector<expr>& indices) {
  graft::buffer out{dtype::float32};
  for (const expr index : indices) out.dims.push_back(extent_of(index));
  return out;
}

void write_loops(element_writer& out, const loop_nest& nest, expr vector) {
  const std::span<const expr> loops = nest.loops;
  const std::size_t rows = nest.rows.value_or(0);
  for (const expr loop : loops.first(rows)) out.open_loop(loop, identical(loop, vector));
  for (const graft::scalar& pass : nest.passes) {
    for (const expr loop : loops.subspan(rows)) out.open_loop(loop, identical(loop, vector));
    out.store(nest.writes[0], nest.position, pass);
    out.close(loops.size() - rows);
  }
  out.close(rows);
}

/// The rows are gathered until they fill a tile. The kernel sums that in registers, and the rest of the body takes it
/// from there.
class product_writer {
 public:
  product_writer(element_writer& out, c_function& function, const loop_nest& nest, const product_plan& plan)
      : out_(out), function_(function), nest_(nest), plan_(plan), width_(plan.vectors * widest_vector) {}

  void run(weights_file& weights) {
    const auto [scanned, address] = out_.place_of(decompose(plan_.scanned), {});
    for (const expr loop : plan_.outer) out_.open_loop(loop, false, has_index(extent_of(loop)));
    list_taps(address);
    out_.open_loop(plan_.panel, false);
    out_.line({"const float* const panel = ",
               plan_.scratch != graft::buffer_id::none ? packed_now() : packed_before(weights), ";"});
    out_.line({"const float* starts[MOST_ROWS];"});
    if (!plan_.rows.empty()) out_.line({"int64_t rows[MOST_ROWS][", plan_.rows.size(), "];"});
    out_.line({"int64_t count = 0, left = ", function_.formula(count_of(plan_.rows)), ";"});
    for (const expr row : plan_.rows) {
      const std::string name = function_.index(row);
      out_.open({"for (int64_t ", name, " = 0; ", name, " < ", function_.formula(extent_of(row)), "; ", name, "++)"});
    }
    for (std::size_t k = 0; k < plan_.rows.size(); ++k)
      out_.line({"rows[count][", k, "] = ", function_.index(plan_.rows[k]), ";"});
    out_.line(
        {"starts[count++] = ", scanned, " + ", function_.formula(address.without(decompose(plan_.sum).indices)), ";"});
    out_.open({"if (--left == 0 || count == ROWS", plan_.vectors, ")"});
    out_.line({"_Alignas(64) float tile[MOST_ROWS * ", width_, "];"});
    out_.line({"multiply", plan_.vectors, "(count, starts, panel, taps, taken, ",
               function_.formula(count_of(plan_.run)), ", ",
               function_.formula(plan_.run.empty() ? 0 : address.slope(plan_.run.back())), ", tile);"});
    finish_tile();
    out_.line({"count = 0;"});
    out_.close(2 + plan_.rows.size() + plan_.outer.size());
  }

 private:
  void list_taps(const linear_form& address) {
    out_.line({"struct tap taps[", count_of(plan_.taps), "];"});
    out_.line({"int64_t taken = 0;"});
    std::string offset = "0";
    for (const expr tap : plan_.taps) {
      out_.open_loop(tap, false);
      offset += concat({" + ", function_.index(tap), " * ", function_.formula(address.slope(tap))});
    }
    const linear_form in_panel(buffer_over(plan_.packed.indices), plan_.packed.indices);
    out_.line({"if (", function_.formula(decompose(plan_.sum).when.form()), ") taps[taken++] = (struct tap){", offset,
               ", ", function_.formula(in_panel.without(std::span(plan_.packed.indices).subspan(plan_.taps.size()))),
               "};"});
    out_.close(plan_.taps.size());
  }

  [[nodiscard]] std::string packed_now() {
    const std::vector<expr>& indices = plan_.packed.indices;
    for (const expr index : indices)
      out_.open_loop(index, identical(index, indices.back()), !proved(extent_of(index) >= 1));
    out_.store(plan_.scratch, indices, plan_.packed.element);
    out_.close(indices.size());
    return function_.pointer({dtype::float32, plan_.scratch});
  }

  [[nodiscard]] std::string packed_before(weights_file& weights) {
    const std::vector<expr> used = free_indices(plan_.packed.element).at(&decompose(plan_.packed.element));
    std::vector<expr> indices;
    std::ranges::copy_if(plan_.outer, std::back_inserter(indices), [&](expr loop) { return is_among(loop, used); });
    indices.push_back(plan_.panel);
    indices.insert(indices.end(), plan_.packed.indices.begin(), plan_.packed.indices.end());
    const std::size_t offset = weights.offset_of({indices, plan_.packed.element}, nest_.levels);
    return concat({function_.pointer({dtype::float32, graft::buffer_id::none, offset}), " + ",
                   function_.formula(linear_form(buffer_over(indices), indices).without(plan_.packed.indices))});
  }

  void finish_tile() {
    out_.open({"for (int64_t row = 0; row < count; row++)"}, plan_.rows, true);
    for (std::size_t k = 0; k < plan_.rows.size(); ++k)
      out_.line({"const int64_t ", function_.index(plan_.rows[k]), " = rows[row][", k, "];"});
    out_.open_loop(plan_.column, true);
    out_.provide(plan_.sum, concat({"load(tile, row * ", width_, " + ", function_.index(plan_.column), ", ALL)"}));
    out_.store(nest_.writes[0], nest_.position, nest_.body());
    out_.close(2);
  }

  element_writer& out_;
  c_function& function_;
  const loop_nest& nest_;
  const product_plan& plan_;
  std::int64_t width_;
};

}  // namespace

c_function write_nest(const graft::loop_program& program, const loop_nest& nest, const schedule& plan,
                      weights_file& weights) {
  c_function function;
  element_writer out(program, weights, function);
  for (const expr dim : program[nest.writes[0]].dims)
    if (!proved(dim >= 1)) out.line({"if (", function.formula(dim), " == 0) return 0;"});
  if (plan.product)
    product_writer(out, function, nest, *plan.product).run(weights);
  else
    write_loops(out, nest, plan.vector);
  function.body = std::move(out).finish();
  return function;
}

c_function write_map(const graft::loop_program& program, const loop_nest& nest, const std::string& element,
                     weights_file& weights) {
  c_function function;
  const graft::buffer_id input = nest.reads[0];
  const std::string from =
      program[input].role == graft::buffer_role::constant
          ? function.pointer({dtype::float32, graft::buffer_id::none, weights.offset_of(input, {})})
          : function.pointer({dtype::float32, input});
  function.body = concat({"  for (int64_t i = 0; i < ", function.formula(graft::product(program[input].dims)),
                          "; i++) {\n", "    const float x = ", from, "[i];\n    ",
                          function.pointer({dtype::float32, nest.writes[0], 0, true}), "[i] = ", element, ";\n  }\n"});
  return function;
}

}  // namespace host
