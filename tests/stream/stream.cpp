// What the pass decides. tests/fuzz/streams.py compares its numbers with onnxruntime.
#include <doctest/doctest.h>
#include <graft/stream/stream.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
result<streamed> streamed_form(std::string_view nodes, std::optional<std::int64_t> chunk, bool packs = false) {
  const model source = parse_model(concat({"x: float32[b, 2, time]; k: float32[2, 2, 3];", nodes}));
  return stream(source, driver::builtin_rules(), *tools().inferers, *tools().streams, tools().rewrites,
                {.along = "time", .chunk = chunk, .pack_state = packs});
}

/// The chunk and the delay of the output, and the bytes of the state; or the refusal.
std::string timing_of(std::string_view nodes, std::int64_t chunk) {
  const result<streamed> out = streamed_form(nodes, chunk);
  if (!out) return out.error().message;
  return concat({out->layout.outputs[0].chunk, " after ", out->layout.outputs[0].delay, ", ", out->state_bytes});
}
}  // namespace

TEST_CASE("a causal window keeps its history, and needs neither a delay nor the length") {
  const result<streamed> out = streamed_form("y = Conv(x, k) {pads=[2, 0]}", 4);
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(types_of(out->model.main) == "Concat Conv Slice");
  CHECK(
      out->model.metadata.back().second ==
      R"({"along":"time","inputs":{"x":{"axis":2,"chunk":4,"length":"time"}},"outputs":{"y":{"axis":2,"chunk":4,"delay":0,"dims":["b",2,4],"length":"time"}},)"
      R"("states":[{"input":"state.0","output":"state.0.next"}],"length":null})");
}

TEST_CASE("the delay is the least that the windows allow") {
  CHECK(timing_of("y = Relu(x)", 4) == "4 after 0, 0");
  CHECK(timing_of("y = Conv(x, k) {pads=[1, 1]}", 4) == "4 after 1, 16*b + 8");
  CHECK(timing_of("p = Pad(x, [0, 0, 2, 0, 0, 0]); y = Conv(p, k)", 4) == "4 after 0, 16*b");
  CHECK(timing_of("y = ConvTranspose(x, k) {strides=[2], pads=[1, 0]}", 4) == "8 after 1, 8*b + 8");
  CHECK(timing_of("y = Slice(x, [3], [9223372036854775807], [2])", 4) == "4 after 3, 0");
  // A reflection at the start has to wait until the positions that it repeats have come.
  CHECK(contains(timing_of("p = Pad(x, [0, 0, 2, 0, 0, 0]) {mode=reflect}; y = Conv(p, k)", 1), "1 after 2"));
}

TEST_CASE("history, look-ahead and hop are in positions of the input") {
  const result<streamed> out = streamed_form(
      "a = Conv(x, k) {strides=[2], pads=[1, 1]}; y = Conv(a, k) {strides=[3], pads=[0, 2], dilations=[2]}", {});
  CHECK((out->hop == 6 && out->history == 1 && out->look_ahead == 4));
  CHECK(!streamed_form("y = CumSum(x, 2)", {})->history);
}

TEST_CASE("the history covers a border that repeats a signal which has ended early") {
  const auto history = [](std::string_view mode) {
    const std::string_view cropped = "s = Slice(x, [3], [-4], [2]); y = Pad(s, [0, 0, 0, 0, 0, 7]) {mode=";
    return streamed_form(concat({cropped, mode, "}"}), {})->history;
  };
  // The last output repeats the fifth position from the end, or the twelfth.
  CHECK(history("edge") == 4);
  CHECK(history("reflect") == 11);
  CHECK(history("constant") == 0);
}

TEST_CASE("a chunk that does not fit is refused with the nearest that does") {
  CHECK(timing_of("y = Conv(x, k) {strides=[4]}", 7) ==
        "a chunk of 7 does not fit the strides, which take a multiple of 4; the nearest is 8");
  CHECK(contains(timing_of("y = Relu(x)", 0), "expected a chunk of 1 to"));
}

TEST_CASE("a node that needs the whole signal is named") {
  for (const char* whole :
       {"s = Softmax(x)", "s = CumSum(x, 2) {reverse=1}", "s = GlobalMaxPool(x)", "s = Concat(x, x) {axis=2}",
        "t = Transpose(x) {perm=[0, 2, 1]}; s = MatMul(t, x)", "s = Pad(x, [0, 0, 1, 0, 0, 1]) {mode=wrap}",
        "s = Slice(x, [-1], [-99999999999], [2], [-1])", "s = RandomNormalLike(x)", "s = Mystery(x)",
        "n = Size(x); f = Cast(n) {to=1}; s = Div(x, f)"}) {
    const result<streamed> out = streamed_form(concat({whole, "; y = Neg(s)"}), 4);
    REQUIRE_MESSAGE(!out, whole);
    CHECK_MESSAGE(out.error().node == "s", out.error().message);
  }
}

TEST_CASE("such a node is no obstacle where only its shape is read") {
  CHECK(timing_of("s = Softmax(x); d = Shape(s); z = Expand(2.0, d); y = Mul(x, z)", 4) == "4 after 0, 0");
}

TEST_CASE("a packed state has one tensor for each type") {
  constexpr std::string_view layers = "a = Conv(x, k) {pads=[1, 1]}; c = Conv(a, k) {pads=[1, 1]}; y = Add(c, x)";
  const result<streamed> apart = streamed_form(layers, 4), packed = streamed_form(layers, 4, true);
  CHECK(apart->layout.states.size() == 4);
  CHECK(packed->layout.states.size() == 2);
  CHECK(packed->state_bytes == apart->state_bytes);
}

TEST_CASE("a refusal lists every obstacle, and the largest part between them") {
  const std::string refusal = timing_of(
      "a = Relu(x); s = Softmax(a); c = Conv(s, k) {strides=[2]}; d = Tanh(c); e = Conv(d, k); y = CumSum(e, 2) "
      "{reverse=1}",
      4);
  CHECK(refusal ==
        "the node of 's' (Softmax) cannot be streamed: it needs the whole signal, or graft has no rule to stream it\n"
        "the node of 'y' (CumSum) cannot be streamed: it runs backwards, so it needs the whole signal\n"
        "the largest part that would stream has 3 nodes, from the node of 'c' (Conv) to the node of 'e' (Conv)");
}

TEST_CASE("attention keeps the keys that its mask shows, and waits for those ahead") {
  const auto attending = [](std::string_view mask, std::int64_t chunk, std::string_view filler = "-1000000000.0") {
    constexpr std::string_view positions = "s = Shape(x); n = Gather(s, 2); r = Range(0, n, 1); q = Unsqueeze(r, [1]);";
    constexpr std::string_view scores = "; t = Transpose(x) {perm=[0, 2, 1]}; p = MatMul(t, x); h = Where(m, p, ";
    return timing_of(concat({positions, mask, scores, filler, "); w = Softmax(h); y = MatMul(w, t)"}), chunk);
  };
  CHECK(attending("m = LessOrEqual(r, q)", 1) == "1 after 0, 16*b*time + 8");
  CHECK(attending("g = Sub(r, q); u = Less(g, 3); v = Greater(g, -5); m = And(u, v)", 4) == "4 after 2, 112*b + 8");
  CHECK(attending("g = Sub(q, r); u = Mod(g, 2); v = Equal(u, 0); c = LessOrEqual(r, q); m = And(v, c)", 1) ==
        "1 after 0, 16*b*time + 8");
  const char* blocks = "u = Div(r, 4); v = Div(q, 4); m = Equal(u, v)";
  CHECK(attending(blocks, 8) == "8 after 0, 8");
  CHECK(contains(attending(blocks, 6), "take a multiple of 4"));
  CHECK(contains(attending("m = GreaterOrEqual(r, q)", 1), "sees the future"));
  CHECK(contains(attending("m = LessOrEqual(r, q)", 1, "-50.0"), "sees the future"));
  CHECK(contains(attending("m = Less(r, q)", 1), "may hide a query's own key"));
}

TEST_CASE("a second signal is streamed at its own rate, and refused until its length is stated") {
  const model source = parse_model(
      "x: float32[1, 2, time]; s: float32[1, 2, samples]; k: float32[2, 2, 4]; u = ConvTranspose(x, k) {strides=[4]}; "
      "y = Add(u, s)");
  const auto assuming = [&](std::vector<std::string> assumptions) {
    return stream(source, driver::builtin_rules(), *tools().inferers, *tools().streams, tools().rewrites,
                  {.sizes = {.assumptions = std::move(assumptions)}, .along = "time", .chunk = 3});
  };
  CHECK(contains(assuming({}).error().message, "assume 'samples == 4*time'"));
  CHECK(assuming({"samples == 4*time"})->layout.inputs.at(1).chunk == 12);
}

TEST_CASE("a length that has to be a multiple streams, and is stated") {
  const result<streamed> out = streamed_form("y = Reshape(x, [0, 2, -1, 3])", {});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(out->hop == 3);
  CHECK(contains(out->model.metadata.front().second, "time % 3 == 0"));
}

TEST_CASE("the look-ahead covers what a reflection repeats") {
  CHECK(streamed_form("p = Pad(x, [0, 0, 2, 0, 0, 0]) {mode=reflect}; y = Conv(p, k)", {})->look_ahead == 2);
}
