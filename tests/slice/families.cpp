// `check_operator` on one operator of each family of inferers: its slices, and its pieces along every axis.
#include <doctest/doctest.h>
#include <graft/ops/onnx/all.hpp>
#include <graft/slice/check.hpp>

using namespace graft;

namespace {

sample sizes(const integer_list& numbers) {
  return {{to_signed(numbers.size())}, {numbers.begin(), numbers.end()}, dtype::int64};
}

/// The operator's definition, which other tests hold against onnxruntime, serves as its reference.
template <class Op> void check_family(const trial& given) {
  const result<> verdict = check_operator<Op>([&](draw) { return given; }, {.rounds = 4});
  CHECK_MESSAGE(verdict, verdict.error().message);
}

struct Ramp {  // y[t] = x[t] + t
  static constexpr schema decl{"test", "Ramp", {1}, {"x"}, {"y"}};
};
struct Total {
  static constexpr schema decl{"test", "Total", {1}, {"x"}, {"y"}};
};
}  // namespace

template <> struct graft::shape_rule<Ramp> : math::same_shape_rule {};
template <> struct graft::slice_inferer<Ramp> : math::unary_inferer {};
template <> struct graft::shape_rule<Total> {
  static void apply(context<Total> c) { c.set(0, shape()); }
};
template <> struct graft::slice_inferer<Total> {
  static void apply(slice_context<Total> c) { c.along<axis::reduce_max>({{0, 0}}, std::nullopt); }
};

TEST_CASE("the pieces of each family make the whole") {
  using list = std::vector<std::int64_t>;
  check_family<onnx::Neg>({{{{3, 4}}}});
  check_family<onnx::Mul>({{{{3, 1, 4}}, {{2, 4}}}});
  check_family<onnx::MatMul>({{{{2, 3, 4}}, {{4, 2}}}});
  check_family<onnx::Gemm>({{{{3, 4}}, {{2, 4}}, {{2}}}, {{"transB", 1}}});
  check_family<onnx::Conv>({{{{2, 2, 5}}, {{3, 2, 2}}, {{3}}}, {{"pads", list{1, 0}}}});
  check_family<onnx::Conv>({{{{1, 6, 3}}, {{9, 2, 2}}, {{9}}}, {{"group", 3}}});
  check_family<onnx::ReduceSum>({{{{3, 4}}, sizes({1})}});
  check_family<onnx::ReduceMax>({{{{3, 4}}, sizes({0})}, {{"keepdims", 0}}});
  check_family<onnx::ReduceMin>({{{{3, 4}}, sizes({0})}});
  check_family<onnx::ReduceProd>({{{{3, 2}}, sizes({0})}});
  check_family<onnx::ReduceMean>({{{{2, 5}}, sizes({1})}});
  check_family<onnx::Transpose>({{{{2, 3, 4}}}, {{"perm", list{2, 0, 1}}}});
  check_family<onnx::Reshape>({{{{4, 6}}, sizes({4, 3, 2})}});
  check_family<onnx::Reshape>({{{{3, 2, 4}}, sizes({6, 4})}});
  check_family<onnx::Concat>({{{{3, 2}}, {{3, 4}}}, {{"axis", 1}}});
  check_family<onnx::Slice>({{{{4, 6}}, sizes({1}), sizes({5}), sizes({1})}});
  check_family<onnx::Gather>({{{{4, 3}}, sizes({2, 0, 3})}});
  check_family<onnx::Expand>({{{{3, 1}}, sizes({2, 3, 4})}});
  check_family<onnx::Tile>({{{{3, 2}}, sizes({1, 2})}});
  check_family<onnx::Softmax>({{{{3, 4}}}});
  check_family<onnx::LayerNormalization>({{{{2, 3, 4}}, {{4}}}});
  check_family<onnx::Attention>({{{{2, 4, 3, 2}}, {{2, 2, 2, 2}}, {{2, 2, 2, 2}}}});
  check_family<onnx::Concat>({{{{2, 2}}, {{1, 2}}, {{3, 2}}}, {{"axis", 0}}});
  check_family<onnx::Slice>({{{{12}}, sizes({3}), sizes({11}), sizes({0}), sizes({2})}});
  check_family<onnx::Pad>({{{{7}}, sizes({-2, 3})}});
  check_family<onnx::Pad>({{{{7}}, sizes({2, 3})}, {{"mode", "reflect"}}});
  check_family<onnx::ConvTranspose>({{{{1, 2, 5}}, {{2, 3, 4}}}, {{"strides", list{2}}, {"pads", list{1, 0}}}});
  check_family<onnx::AveragePool>({{{{1, 2, 9}}}, {{"kernel_shape", list{3}}, {"pads", list{1, 1}}}});
  check_family<onnx::DepthToSpace>({{{{1, 8, 3, 2}}}, {{"blocksize", 2}}});
  check_family<onnx::GroupNormalization>({{{{2, 4, 3}}, {{4}}, {{4}}}, {{"num_groups", 4}}});
  check_family<onnx::RotaryEmbedding>({{{{1, 3, 8}}, {{1, 3, 2}}, {{1, 3, 2}}}, {{"num_heads", 2}}});
  check_family<onnx::GRU>({{{{3, 2, 2}}, {{1, 6, 2}}, {{1, 6, 2}}}, {{"direction", "reverse"}}});
}

TEST_CASE("the checker finds an axis along which the pieces do not make the whole") {
  const auto make_trial = [](draw between) { return trial{{{{between(3, 6)}}}}; };
  const auto ramp = [](const trial& t) {
    return sample::of(t.inputs[0].dims,
                      [&](const math::position& at) { return t.inputs[0].at(at) + static_cast<double>(at[0]); });
  };
  const auto total = [](const trial& t) {
    return sample{{}, {std::accumulate(t.inputs[0].values.begin(), t.inputs[0].values.end(), 0.0)}};
  };
  CHECK(check_operator<Ramp>(make_trial, ramp).error().message.find("differs from that part of the whole") !=
        std::string::npos);
  CHECK(check_operator<Total>(make_trial, total).error().message.find("the max of the pieces differs") !=
        std::string::npos);
}
