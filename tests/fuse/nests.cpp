// Which nodes share a loop nest, what a policy changes, and a program in a host's own IR.
#include <doctest/doctest.h>
#include <graft/define/define.hpp>
#include <graft/fuse/fuse.hpp>
#include <graft/infer/infer.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {

struct fused_text {
  explicit fused_text(std::string_view text, const fusion_policy& policy = {})
      : source(parse_model(text)), known(*infer(source, driver::builtin_rules())), fused(fuse(known, policy)) {}

  /// The operators of each nest.
  [[nodiscard]] std::string groups() const {
    std::vector<std::string> out;
    out.reserve(fused.nests.size());
    for (const loop_nest& nest : fused.nests) {
      std::string& own = out.emplace_back();
      for (const node_id id : nest.nodes) own += (own.empty() ? "" : " ") + source.main.nodes[to_index(id)].type;
    }
    return join(out, " | ");
  }
  [[nodiscard]] std::string text(std::size_t nest) const { return to_string(fused.program, fused.nests.at(nest)); }

  model source;
  analysis known;
  fused_program fused;
};

std::string groups_of(std::string_view text, const fusion_policy& policy = {}) {
  return fused_text(text, policy).groups();
}

}  // namespace

TEST_CASE("views cost nothing") {
  const fused_text both("x: float32[n, 6]; t = Transpose(x); u = Transpose(t); r = Reshape(u, [0, 2, 3]); y = Neg(r)");
  CHECK(both.groups() == "Transpose Transpose Reshape Neg");
  CHECK(both.text(0) == "for i < n, j < 2, k < 3:\n  y[i, j, k] = -x[i, 3*j + k]");
  CHECK(groups_of("x: float32[n, 6]; t = Transpose(x); a = Exp(t); b = Neg(t); return a, b") ==
        "Transpose Exp | Transpose Neg");
  CHECK(!contains(fused_text("x: float32[a, b]; r = Reshape(x, [-1]); y = Neg(r)").text(0), "//"));
}

TEST_CASE("pointwise work joins the reduction before or after it") {
  CHECK(groups_of("x: float32[n, 8]; e = Exp(x); s = ReduceSum(e, [1]); y = Log(s)") == "Exp ReduceSum Log");
  CHECK(groups_of("x: float32[n, 8]; w: float32[8, 4]; p = MatMul(x, w); s = Sigmoid(p); y = Mul(p, s)") ==
        "MatMul Sigmoid Mul");
  CHECK(groups_of("x: float32[n, 8]; w: float32[8, 8]; p = MatMul(x, w); a = Add(p, x); y = Softmax(a)") ==
        "MatMul Add | Softmax");
}

TEST_CASE("a softmax or a normalization is one nest over its rows") {
  const fused_text softmax("x: float32[n, m]; s = Mul(x, 0.5); y = Softmax(s) {axis=0}");
  REQUIRE(softmax.groups() == "Mul Softmax");
  const loop_nest& nest = softmax.fused.nests[0];
  CHECK(nest.rows == 1);
  CHECK(identical(nest.loops[0], nest.position[1]));
  const std::string text = softmax.text(0);
  CHECK(text.find("exp(") == text.rfind("exp("));

  const fused_text written_out(
      "x: float32[n, 8]; m = ReduceMean(x, [1]); d = Sub(x, m); q = Mul(d, d); v = ReduceMean(q, [1]); e = Add(v, "
      "0.1); "
      "r = Sqrt(e); y = Div(d, r)");
  CHECK(written_out.fused.nests.size() == 1);
  CHECK(written_out.fused.nests[0].rows == 1);
  const fused_text groups("x: float32[n, 8, h]; s: float32[8]; y = GroupNormalization(x, s, s) {num_groups=2}");
  CHECK(groups.fused.nests.at(0).rows == 2);
}

TEST_CASE("nothing costly is computed twice") {
  CHECK(groups_of("x: float32[n]; e = Exp(x); a = Neg(e); b = Abs(e); return a, b") == "Exp | Neg | Abs");
  CHECK(groups_of("x: float32[n, 1]; z: float32[n, 9]; e = Exp(x); y = Add(e, z)") == "Exp | Add");
  CHECK(groups_of("x: float32[n, 8]; w: float32[8, 4]; e = Exp(x); y = MatMul(e, w)") == "Exp | MatMul");
  CHECK(groups_of("x: float32[1, 1, n]; e = Exp(x); y = MaxPool(e) {kernel_shape=[3]}") == "Exp | MaxPool");
  CHECK(groups_of("x: float32[n, 8]; e = Exp(x); y = Softmax(e)") == "Exp | Softmax");
}

TEST_CASE("a running sum and a recurrence take one sweep") {
  const fused_text sum("x: float32[n, 4]; y = CumSum(x, 0)");
  CHECK(sum.fused.nests.at(0).ordered == 1);
  CHECK(!contains(sum.text(0) + sum.text(1), "sum("));
  const fused_text cells(
      "x: float32[n, 2, 3]; w: float32[1, 16, 3]; r: float32[1, 16, 4]; y, h, c = LSTM(x, w, r) {hidden_size=4}; "
      "return y, h, c");
  CHECK(std::ranges::count(cells.fused.nests, 2U, &loop_nest::ordered) == 1);
  CHECK(cells.fused.nests.size() == 4);
}

TEST_CASE("a policy vetoes a fusion, and claims a contraction or a node") {
  const char* chain =
      "x: float32[n, 8]; w: float32[8, 8]; r = Slice(x, [-1], [-99], [1], [-1]); p = MatMul(r, w); a = Relu(p); y = "
      "Neg(a)";
  CHECK(groups_of(chain) == "Slice MatMul Relu Neg");
  CHECK(groups_of(chain, {.vetoes = [](node_id, node_id reader) { return to_index(reader) == 3; }}) ==
        "Slice MatMul Relu | Neg");
  const fused_text claimed(chain, {.claims_node = [](node_id id) { return to_index(id) == 1; }});
  CHECK(claimed.groups() == "Slice | MatMul | Relu Neg");
  CHECK(claimed.fused.nests[1].is_kernel());

  const char* repeated =
      "x: float32[n, 3]; w: float32[9, 8]; r = Pad(x, [0, 3, 0, 3]) {mode=edge}; p = MatMul(r, w); y = Relu(p)";
  CHECK(groups_of(repeated) == "Pad MatMul Relu");
  const fused_text product(repeated, {.claims_contraction = [](node_id, const contraction&) { return true; }});
  CHECK(product.groups() == "Pad | MatMul Relu");
  CHECK(product.fused.nests[1].is_claimed);
}

TEST_CASE("a node without a definition is a kernel, and says why") {
  const fused_text found("x: float32[n]; a = Abs(x); p = NonZero(a); y = Neg(p)");
  CHECK(found.groups() == "Abs | NonZero | Neg");
  CHECK(contains(found.fused.nests[1].obstacle, "has no definition"));
  CHECK(contains(fused_text("s: int64[2]; c = ConstantOfShape(s); y = Neg(c)").fused.nests.at(0).obstacle,
                 "unknown dims"));
}

TEST_CASE("a long chain is cut into nests of a bounded size") {
  std::string text = "x: float32[n]; v0 = Neg(x)";
  for (int k = 1; k < 300; ++k) text += concat({"; v", k, " = Mul(v", k - 1, ", v", k - 1, ")"});
  const fused_text chain(text);
  CHECK(chain.fused.nests.size() < 50);
  for (const loop_nest& nest : chain.fused.nests) CHECK(nest.body().known());
}

TEST_CASE("a host fuses its own IR") {
  workspace space;
  const expr rows = space.symbols.symbol("rows");
  const fact matrix = space.tensor_of(dtype::float32, {rows, 64});
  loop_program program(space.symbols);
  buffer_id last = program.add({dtype::float32, {rows, 64}, buffer_role::input, "x"});
  for (unsigned number = 0; const char* type : {"Abs", "Softmax"}) {
    const result<defined_tensor> defined = define_operator(space, driver::builtin_rules(), "", type, {{matrix}});
    const buffer_id made = program.add({dtype::float32, {rows, 64}, buffer_role::intermediate, type});
    if (defined) program.add_definition(node_id{number++}, *defined, std::array{last}, made);
    last = made;
  }
  program[last].role = buffer_role::output;
  const fused_program fused = fuse(std::move(program));
  REQUIRE(fused.nests.size() == 1);
  CHECK(fused.nests[0].nodes == std::vector{node_id{0}, node_id{1}});
  CHECK(fused.nests[0].reads == std::vector{buffer_id{0}});
}
