// Buffer plans and size programs, held against numbers.
#include <doctest/doctest.h>
#include <graft/fuse/sizes.hpp>
#include <graft/infer/infer.hpp>
#include <random>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {

struct planned_text {
  explicit planned_text(std::string_view text, const fusion_policy& policy = {}, const plan_options& options = {})
      : source(parse_model(text)),
        known(*infer(source, driver::builtin_rules())),
        fused(fuse(known, policy)),
        plan(plan_buffers(fused, options)) {}

  [[nodiscard]] const buffer_place& place(std::string_view name) const {
    return (*plan)[static_cast<buffer_id>(source.main.values.find(name))];
  }

  model source;
  analysis known;
  fused_program fused;
  result<buffer_plan> plan;
};

fusion_policy no_fusion() {
  return {.vetoes = [](node_id, node_id) { return true; }};
}

/// The reason of a refusal; empty if the dims pass.
std::string refusal_of(const size_program& sizes, const std::vector<std::vector<std::int64_t>>& dims) {
  return sizes.run(dims).error().message;
}

/// Kernels that each read some earlier buffers, and write one whose dims are a random formula.
fused_program random_kernels(arena& symbols, std::mt19937& dice) {
  const expr a = symbols.symbol("a"), b = symbols.symbol("b");
  const std::array<expr, 7> dims{a, b, a + b, floor_div(a + 6, 7), min(a, 3 * b), 40, 1};
  fused_program out{loop_program(symbols)};
  out.program.add({dtype::float32, {a, b}, buffer_role::input});
  for (std::size_t count = 1; count < 30; ++count) {
    const auto earlier = [&] { return static_cast<buffer_id>(count - 1 - dice() % std::min<std::size_t>(count, 6)); };
    const buffer_id made =
        out.program.add({dice() % 2 == 0 ? dtype::float32 : dtype::int8, {dims[dice() % 7], dims[dice() % 7]}});
    out.nests.push_back({.reads = {earlier(), earlier()}, .writes = {made}});
  }
  return out;
}

}  // namespace

TEST_CASE("live buffers are aligned and disjoint at every size") {
  std::size_t compared = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 dice(seed);
    arena symbols;
    const fused_program fused = random_kernels(symbols, dice);
    const result<buffer_plan> plan = plan_buffers(fused, {.alignment = 32});
    REQUIRE(plan);
    size_program sizes;
    sizes.bind(0, "x", fused.program.buffers[0].dims);
    sizes.add(fused.program, *plan);
    struct extent {
      size_slot offset, bytes;
      std::size_t last;
    };
    std::vector<extent> made;  // by nest
    for (const loop_nest& nest : fused.nests) {
      for (const buffer_id read : nest.reads)
        if (read != buffer_id{0}) made[to_index(read) - 1].last = made.size();
      made.push_back(
          {sizes.add((*plan)[nest.writes[0]].offset), sizes.add(fused.program[nest.writes[0]].bytes()), made.size()});
    }
    const size_slot whole = sizes.add(plan->arena_bytes);
    for (const std::vector<std::int64_t>& dims : {std::vector<std::int64_t>{1, 1}, {1000, 1}, {2, 777}, {13, 9}}) {
      const std::vector<std::int64_t> slots = *sizes.run(std::array{dims});
      const auto begin = [&](std::size_t k) { return slots[to_index(made[k].offset)]; };
      const auto end = [&](std::size_t k) { return begin(k) + slots[to_index(made[k].bytes)]; };
      for (std::size_t k = 0; k < made.size(); ++k) {
        REQUIRE((begin(k) % 32 == 0 && end(k) <= slots[to_index(whole)]));
        for (std::size_t later = k + 1; later <= made[k].last; ++later, ++compared)
          REQUIRE((end(k) <= begin(later) || end(later) <= begin(k)));
      }
    }
  }
  CHECK(compared > 3000);
}

TEST_CASE("a nest overwrites only what it reads at its own place, and for the last time") {
  const char* chain = "x: float32[n, 16]; a = Exp(x); b = Softmax(a); c = Neg(b); y = Abs(c)";
  CHECK(to_string(planned_text(chain, no_fusion()).plan->arena_bytes) == "64*n");
  CHECK(to_string(planned_text(chain, no_fusion(), {.reuses_in_place = false}).plan->arena_bytes) == "128*n");
  for (const char* text : {"x: float32[16, 16]; a = Exp(x); b = Transpose(a); y = Abs(b)",
                           "x: float32[16, 16]; a = Exp(x); b = Neg(a); y = Add(a, b)",
                           "x: float32[16, 16]; a = Exp(x); b = MatMul(a, x); y = Abs(b)",
                           "x: float32[16, 16]; a = Exp(x); b = CumSum(a, 0) {reverse=1}; y = Abs(b)"})
    CHECK_MESSAGE(identical(planned_text(text, no_fusion()).plan->arena_bytes, 2048), text);
}

TEST_CASE("a view has the bytes of its source, which then lives as long") {
  const planned_text viewed(
      "x: float32[n, 16]; a = Exp(x); r = Reshape(a, [-1]); b = Neg(a); y = Abs(r); z = Abs(b); return y, z",
      no_fusion());
  CHECK(viewed.place("r").owner == viewed.place("a").owner);
  CHECK(to_string(viewed.plan->arena_bytes) == "128*n");
  const planned_text of_input("x: float32[n, 16]; r = Reshape(x, [-1]); y = Abs(r)", no_fusion());
  CHECK(of_input.place("r").owner == of_input.place("x").owner);
  CHECK(identical(of_input.plan->arena_bytes, 0));
}

TEST_CASE("a size that the data decides takes its bound") {
  CHECK(to_string(planned_text("x: float32[n, 4]; p = NonZero(x); y = Neg(p)").plan->arena_bytes) == "64*n");
  CHECK(contains(planned_text("s: int64[2]; c = ConstantOfShape(s); y = Neg(c)").plan.error().message,
                 "'c' has no known bound"));
}

TEST_CASE("a size program checks all that a run needs") {
  const planned_text joined(
      "x: float32[n, 6]; z: float32[n, m]; r = Reshape(z, [-1, 4]); e = Exp(x); y = MatMul(e, [1.0, 1.0, 1.0, 1.0, "
      "1.0, 1.0]); return r, y");
  size_program sizes;
  sizes.bind(joined.known);
  sizes.add(joined.fused.program, *joined.plan);
  REQUIRE(sizes.verdict());
  CHECK(refusal_of(sizes, {{2, 6}, {2, 2}}).empty());
  CHECK(refusal_of(sizes, {{2, 7}, {2, 2}}) == "dim 1 of 'x' has to be 6");
  CHECK(refusal_of(sizes, {{2, 6}, {4, 2}}) == "dim 0 of 'z' has to be n");
  CHECK(refusal_of(sizes, {{0, 6}, {0, 2}}) == "dim 0 of 'x' has to be at least 1");
  CHECK(contains(refusal_of(sizes, {{2, 6}, {2, 3}}), "(Reshape) needs"));
  CHECK(refusal_of(sizes, {{1LL << 61, 6}, {1LL << 61, 4}}) == "a size overflows");
  CHECK(contains(refusal_of(sizes, {{2, 6}}), "is missing"));
  sizes.add(joined.known.space().symbols.symbol("other"));
  CHECK(sizes.verdict().error().message == "no input gives the size other");
}

TEST_CASE("a size program gives each formula its value, and computes nothing twice") {
  arena symbols;
  const expr a = symbols.symbol("a"), b = symbols.symbol("b");
  const float32 scaled = float32::of(a) * (float32::of(0.3F) / float32::of(b));
  const std::vector<expr> formulas{
      floor_div(3 - a * b, b + 1), floor_mod(-a, b), select(a == b || a > 2 * b, a - b, min(a, 4)),
      as_integer(a != 3 && b < 5), floor32(scaled),  ceil32(max(scaled, float32::of(1.5F)))};
  size_program sizes;
  sizes.bind(0, "x", std::array{a, b});
  std::vector<size_slot> slots(formulas.size());
  std::ranges::transform(formulas, slots.begin(), [&](expr formula) { return sizes.add(formula); });
  CHECK(std::set(sizes.steps().begin(), sizes.steps().end()).size() == sizes.steps().size());
  for (std::int64_t both = 0; both < 400; ++both) {
    const std::vector<std::int64_t> dims{both / 10 + 1, both % 10 + 1}, values = *sizes.run(std::array{dims});
    for (std::size_t k = 0; k < formulas.size(); ++k)
      REQUIRE(values[to_index(slots[k])] == evaluate(formulas[k], {{"a", dims[0]}, {"b", dims[1]}}));
  }
}
