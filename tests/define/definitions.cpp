// Definitions: their algebra, their text, their faults, what follows from them, and tensors as formulas.
#include <doctest/doctest.h>
#include <graft/cost/estimate.hpp>
#include <graft/define/define.hpp>
#include <graft/define/formulas.hpp>
#include <graft/define/print.hpp>
#include <graft/driver/stream.hpp>
#include <graft/expr/prove.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ops/categories.hpp>
#include <graft/slice/check.hpp>
#include <graft/slice/slice.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {

/// Its attribute chooses a definition for a list, so that one operator serves many cases.
struct Variant {
  static constexpr schema decl{"test", "Variant", {1}, {"x"}, {"y"}, {{"form", ""}}};
};

/// y[r, t] is a weighted sum of x[r, (t*stride + k*dilation - before) // factor], with one of several borders.
struct Sweep {
  static constexpr schema decl{
      "test", "Sweep", {1},
      {"x"},  {"y"},   {{"taps", 1}, {"stride", 1}, {"dilation", 1}, {"before", 0}, {"factor", 1}, {"ends", 0}}};
};

}  // namespace

template <> struct graft::shape_rule<Variant> {
  static void apply(context<Variant> c) { c.set(0, c.text("form") == "own mean" ? shape() : c.dims(0)); }
};
template <> struct graft::definition<Variant> {
  static scalar apply(definition_context<Variant> c) {
    const std::string_view form = c.text("form");
    const expr n = c.dims(0)[0];
    if (form == "own mean") return c.sum(n, [&](expr k) { return c.load(0, {k}); }) / n;
    const expr t = c.index()[0];
    if (form == "two indices") return c.load(0, {c.index<2>()[0]});
    if (form == "load of rank 2") return c.load(0, {t, t});
    if (form == "port 3") return c.load(3, {t});
    if (form == "past the end") return c.load(0, {t + 1});
    if (form == "later") return c.earlier({t});
    if (form == "ramp") return c.load(0) + t;
    if (form == "by length") return c.load(0) / n;
    if (form == "running") return c.load(0) + where(t > 0, c.earlier({t - 1}), 0);
    if (form == "padded") return 2 * where(t > 0, c.load(0, {t - 1}), 0) + 3 * c.load(0);
    if (form == "filter")
      return 0.5 * c.load(0) + 0.25 * c.load(0, {max(t - 1, 0)}) + 0.25 * c.load(0, {min(t + 1, n - 1)});
    scalar doubled = c.load(0);
    for (int k = 0; k < 40; ++k) doubled = doubled + doubled;
    return doubled;
  }
};

template <> struct graft::shape_rule<Sweep> {
  static void apply(context<Sweep> c) {
    c.set(0, {c.dims(0, 2, 2)[0], ceil_div(c.dims(0)[1] * c.integer("factor"), c.integer("stride"))});
  }
};
template <> struct graft::definition<Sweep> {
  static scalar apply(definition_context<Sweep> c) {
    const expr row = c.index()[0], n = c.dims(0)[1];
    return c.sum(c.integer("taps"), [&](expr k) {
      const expr place = floor_div(c.index()[1] * c.integer("stride") + k * c.integer("dilation") - c.integer("before"),
                                   c.integer("factor"));
      const std::array sources{place, clamp(place, 0, n - 1), c.reflected(place, n, 12), floor_mod(place, n)};
      const scalar term = c.load(0, {row, sources[to_index(c.integer("ends"))]}) * (k + 1);
      return c.integer("ends") == 0 ? where(place >= 0 && place < n, term, 0) : term;
    });
  }
};

namespace {

operator_call variant(workspace& space, const char* form) {
  return {{space.tensor_of(dtype::float32, {50})}, {{"form", form}}};
}

/// Of the first output.
std::string text_of(std::string_view graph_text, bool as_formula = false) {
  const model source = parse_model(graph_text);
  const result<analysis> known = infer(source, driver::builtin_rules());
  REQUIRE_MESSAGE(known, known.error().message);
  if (as_formula) {
    index_formulas formulas(*known);
    const defined_tensor* found = formulas.of(source.main.outputs[0].value);
    return found != nullptr ? to_string(*found) : "none";
  }
  const node& last = source.main.nodes.back();
  std::vector<std::string> names;
  for (const value_id input : last.inputs) names.emplace_back(source.main.values.name(input));
  const result<defined_tensor> defined = definition_of(*known, last);
  return defined ? to_string(*defined, "y", names) : defined.error().message;
}

std::string formula_of(std::string_view steps) {
  return text_of(concat({"x: float32[seq]; s = Shape(x); n = Squeeze(s); r = Range(0, n, 1); q = Unsqueeze(r, [1]);",
                         "square = Concat(s, s) {axis=0};", steps}),
                 true);
}

}  // namespace

TEST_CASE("a flat position gives its row and its column back") {
  arena symbols;
  const expr n = symbols.symbol("n"), h = symbols.symbol("h"), w = symbols.symbol("w");
  for (const expr width : {w, expr(12), h * w, 3 * w + 1, floor_div(w + 7, 8)}) {
    CAPTURE(to_string(width));
    const expr i = symbols.index(0, n), j = symbols.index(1, width), flat = i * width + j;
    CHECK(identical(floor_div(flat, width), i));
    CHECK(identical(floor_mod(flat, width), j));
    CHECK(identical(floor_div(flat, width * 4), floor_div(i, 4)));
    CHECK_FALSE(identical(floor_div(flat + 1, width), i));
    CHECK(provable(flat < n * width));
  }
  const expr a = symbols.symbol("a", {0, int64_max}), b = symbols.symbol("b", {0, int64_max});
  CHECK_FALSE(identical(floor_div(a * w + b, w), a));
  REQUIRE(assume(b < w));
  CHECK(identical(floor_div(a * w + b, w), a));
  CHECK(identical(floor_mod(a * w + b, w), b));
}

TEST_CASE("formulas in indices have the values of their numbers") {
  std::size_t compared = 0;
  for (std::int64_t width = 1; width <= 6; ++width) {
    for (std::int64_t divisor = 1; divisor <= 12; ++divisor) {
      for (const std::int64_t shift : {-7, -1, 0, 1, 6}) {
        arena symbols;
        const expr w = symbols.symbol("w"), i = symbols.index(0, 5);
        for (const expr size : {w, expr(width)}) {
          const expr j = symbols.index(1, size);
          const expr by_number = floor_div(i * size + j + shift, divisor),
                     by_size = floor_div(i * size + j + shift, size * divisor);
          for (std::int64_t flat = 0; flat < 5 * width; ++flat, ++compared) {
            const bindings at{{"i", flat / width}, {"j", flat % width}, {"w", width}};
            REQUIRE(evaluate(by_number, at) == detail::divide_down(flat + shift, divisor));
            REQUIRE(evaluate(by_size, at) == detail::divide_down(flat + shift, width * divisor));
          }
        }
      }
    }
  }
  CHECK(compared == 12600);
}

TEST_CASE("products of ordered sizes are ordered") {
  arena symbols;
  const expr h = symbols.symbol("h"), w = symbols.symbol("w"), b = symbols.symbol("b");
  CHECK(provable(ceil_div(h, 8) * ceil_div(w, 8) <= ceil_div(h, 4) * ceil_div(w, 4)));
  CHECK(provable(b * ceil_div(h, 8) * ceil_div(w, 8) <= b * ceil_div(h, 4) * ceil_div(w, 4)));
  CHECK(provable(floor_div(h, 8) * floor_div(w, 2) <= h * ceil_div(w, 2)));
  CHECK_FALSE(provable(ceil_div(h, 8) * ceil_div(w, 8) < ceil_div(h, 4) * ceil_div(w, 4)));
  CHECK_FALSE(provable(ceil_div(h, 8) * ceil_div(w, 4) <= ceil_div(h, 4) * ceil_div(w, 8)));
}

TEST_CASE("a slice through a Reshape and back is the identity") {
  const model source = parse_model("x: float32[n, m]; f = Reshape(x, [-1]); s = Shape(x); y = Reshape(f, s)");
  const result<analysis> known = infer(source, driver::builtin_rules());
  const auto position = [&](const char* name) { return known->space().symbols.symbol(name, {0, int64_max}); };
  const region wanted{{position("a"), position("b")}, {position("c"), position("d")}};
  const result<needs> needed = slice(*known, *tools().inferers, source.main.outputs[0].value, wanted);
  CHECK(to_string((*needed)[source.main.inputs[0].value].value_or(region())) == "[a:b, c:d]");
}

TEST_CASE("a definition is printed as it is read") {
  CHECK(text_of("a: float32[rows, 64]; b: float32[64, 8]; y = MatMul(a, b)") ==
        "y[i, j] = sum(a[i, k] * b[k, j] for k < 64)");
  CHECK(text_of("x: float32[9, 4]; p: int64[i]; y = Gather(x, p)") == "y[i_, j] = (x[k, j] with k = p[i_])");
  CHECK(text_of("a: float32[n]; b: float32[3]; y = Concat(a, b) {axis=0}") == "y[i] = a[i] if i < n else b[i - n]");
  CHECK(text_of("x: float32[a, b]; y = Reshape(x, [-1])") == "y[i] = x[i // b, i % b]");
  CHECK(text_of("x: float32[n]; y = Softmax(x)") ==
        "y[i] = exp(x[i] - part1) / sum(exp(x[k] - part1) for k < n)\n  part1 = max(x[j] for j < n)");
  CHECK(contains(text_of("x: float32[n]; y = NonZero(x)"), "has no definition: its operator has none"));
}

TEST_CASE("a mistake in a definition is named as its rule's") {
  workspace space;
  for (const auto& [form, words] : {std::pair("two indices", "its definition has 2 indices for an output of [50]"),
                                    {"load of rank 2", "its definition loads input 0, which is [50], at 2 indices"},
                                    {"port 3", "it reads input 3, which the schema of test::Variant lacks"}}) {
    for (const error& fault : {define_operator<Variant>(space, variant(space, form)).error(),
                               slice_operator<Variant>(space, variant(space, form), {{0, 1}}).error()}) {
      CHECK(fault.kind == error_kind::rule);
      CHECK(fault.message == concat({"test::Variant: its rule has a fault: ", words}));
    }
  }
  const auto checked = [](const char* form) {
    return check_operator<Variant>([&](draw) { return trial{{{{4}}}, {{"form", form}}}; }, {.rounds = 5})
        .error()
        .message;
  };
  CHECK(contains(checked("past the end"), "it loads position 4 of dim 0 of input 0, which is [4]"));
  CHECK(contains(checked("later"), "it recalls an element of stage 0 that comes later"));
  CHECK(checked("running").empty());
  CHECK(contains(define_operator<Variant>(space, variant(space, "doubled")).error().message, "too large"));
}

TEST_CASE("a piece is refused where the definition depends on its place or on the whole length") {
  workspace space;
  const auto kinds = [&](const char* form, const region& wanted) {
    const result<slice_answer> answer = slice_operator<Variant>(space, variant(space, form), wanted);
    std::vector<std::string_view> names;
    for (const axis_description& along : answer->axes) names.push_back(along.kind.name);
    return concat({answer->inputs[0].part, " ", join(names)});
  };
  CHECK(kinds("filter", {{5, 9}}) == "[4:10] SLIDINGWINDOW");
  CHECK(kinds("ramp", {{5, 9}}) == "[5:9] ");
  CHECK(kinds("running", {{5, 9}}) == "[0:9] ");
  CHECK(kinds("own mean", {}) == "[0:50] UNSPLIT");

  const auto takes_piece = [&](const char* form) {
    const operator_call given = variant(space, form);
    detail::owned_call one(space, Variant::decl, given);
    apply_rules(inference_entry::of<Variant>(), one.state);
    const piece_cut piece{0, {5, 9}};
    return static_cast<bool>(
        detail::apply_piece_rule(slicing_entry::of<Variant>().piece, one.state, std::span(&piece, 1)));
  };
  CHECK(takes_piece("filter"));
  CHECK_FALSE(takes_piece("by length"));
  CHECK(identical(cost_operator<Variant>(space, variant(space, "filter"))->multiply_adds, 150));
  CHECK(identical(cost_operator<Variant>(space, variant(space, "padded"))->multiply_adds, 100));
  CHECK(identical(cost_operator<Variant>(space, variant(space, "by length"))->multiply_adds, 0));
}

TEST_CASE("the slices and the pieces of random windows agree with their definition") {
  std::size_t with_axis = 0;
  const auto make_trial = [&](draw between) {
    const std::int64_t factor = between(0, 2) == 0 ? between(2, 3) : 1;
    trial out{{{{between(1, 2), between(1, 14)}}},
              {{"taps", between(1, 4)},
               {"stride", between(1, 3)},
               {"dilation", between(1, 3)},
               {"before", between(-2, 6)},
               {"factor", factor},
               {"ends", between(0, 3)}}};
    workspace space;
    const result<slice_answer> answer = slice_operator<Sweep>(
        space, {{space.tensor_of(dtype::float32, out.inputs[0].sizes())}, out.attributes}, {{0, 1}, {0, 1}});
    with_axis += static_cast<std::size_t>(
        std::ranges::any_of(answer->axes, [](const axis_description& along) { return along.kind.overhangs; }));
    return out;
  };
  const result<> verdict = check_operator<Sweep>(make_trial, {.rounds = 400});
  CHECK_MESSAGE(verdict, verdict.error().message);
  CHECK(with_axis >= 100);
}

TEST_CASE("a reflection is streamed only where the signal is longer than what it mirrors") {
  struct own : registry<family<Sweep>> {};
  const result<driver::toolchain> both = driver::toolchain_of<own>().over(tools());
  const model source = parse_model("x: float32[2, time]; y = test::Sweep(x) {taps=3, before=1, ends=2}");
  const auto streamed = [&](const char* least) {
    return driver::stream(*both, {.source = source, .sizes = {.assumptions = {least}}, .along = "time", .chunk = 4});
  };
  CHECK(contains(streamed("time >= 1").error().message, "may be shorter than what it mirrors"));
  CHECK(streamed("time >= 13"));
}

TEST_CASE("a mask that depends on no data is a condition on its indices") {
  CHECK(formula_of("y = LessOrEqual(r, q)") == "y[i, j] = j <= i");
  CHECK(formula_of("a = LessOrEqual(r, q); f = Sub(q, 8); b = Greater(r, f); y = And(a, b)") ==
        "y[i, j] = j <= i and j >= i - 7");
  CHECK(formula_of("z = ConstantOfShape(square); o = Add(z, 1.0); t = Trilu(o) {upper=0}; y = Cast(t) {to=9}") ==
        "y[i, j] = j <= i");
  CHECK(formula_of("a = Div(r, 4); b = Div(q, 4); y = Equal(a, b)") == "y[i, j] = i // 4 == j // 4");
  CHECK(formula_of("o = Expand(1, s); c = CumSum(o, 0); y = Sub(c, 1)") == "y[i] = i");
  CHECK(formula_of("a = Less(r, 3); b = Where(a, 0, 1); y = CumSum(b, 0)") == "y[i] = i - min(i + 1, 3) + 1");
  CHECK(formula_of(
            "a = Greater(r, q); f = Cast(a) {to=1}; m = Mul(f, -10000.0); t = Transpose(m); y = Unsqueeze(t, [0])") ==
        "y[i, j, k] = -10000 if k < j else -0");
  CHECK(
      formula_of("a = Greater(r, q); m = Where(a, -9.5, 0.0); f = Sub(q, 4); b = Less(r, f); y = Where(b, -9.5, m)") ==
      "y[i, j] = 0 if j <= i and j >= i - 4 else -9.5");
  CHECK(formula_of("y = Gather([10, 12, 14, 16, 18], r)") == "y[i] = 2*i + 10");
  CHECK(formula_of("y = Add(x, 1.0)") == "none");
  CHECK(formula_of("y = RandomUniformLike(x)") == "none");
}

TEST_CASE("a stored table of a regular form is a formula too") {
  const auto stored = [](function_ref<bool(std::int64_t, std::int64_t)> is_set) {
    constexpr std::int64_t size = 48;
    std::vector<float> numbers(size * size);
    for (std::int64_t flat = 0; flat < size * size; ++flat)
      numbers[to_index(flat)] = is_set(flat / size, flat % size) ? 1 : 0;
    model source = parse_model("t: float32[1, 48, 48]; y = Cast(t) {to=9}");
    source.main.initializers.push_back({source.main.inputs[0].value, make_tensor<float>({1, size, size}, numbers)});
    source.main.inputs.clear();
    const result<analysis> known = infer(source, driver::builtin_rules());
    index_formulas formulas(*known);
    const defined_tensor* found = formulas.of(source.main.outputs[0].value);
    return found != nullptr ? to_string(condition_of(*found)) : "none";
  };
  using place = std::int64_t;
  CHECK(stored([](place row, place column) { return column <= row; }) == "k <= j");
  CHECK(stored([](place row, place column) { return column > row; }) == "k > j");
  CHECK(stored([](place row, place column) { return column <= row && column > row - 8; }) == "k <= j and k >= j - 7");
  CHECK(stored([](place row, place column) { return column / 4 <= row / 4; }) == "k // 4 <= j // 4");
  CHECK(stored([](place row, place column) { return column <= row && (row != 40 || column != 3); }) == "none");
}
