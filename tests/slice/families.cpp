// `check_operator` on one operator of each family of inferers: its slices, and its pieces along every axis.
#include <doctest/doctest.h>
#include <graft/ops/onnx/all.hpp>
#include <graft/slice/check.hpp>

using namespace graft;

namespace {
/// The operator's kernels, which other tests hold against onnxruntime, serve as its reference.
template <class Op> sample by_kernel(const trial& given) {
  workspace space;
  operator_call asked{{}, given.attributes};
  for (const sample& input : given.inputs) {
    std::vector<element> elements;
    for (const double value : input.values) elements.push_back(element::real(value));
    asked.inputs.push_back(space.tensor_of(input.type, input.sizes(), elements));
  }
  constexpr inference_entry entry = inference_entry::of<Op>();
  detail::owned_call one(space, Op::decl, asked);
  apply_rules(entry, one.state);
  const auto is_number = [](element e) { return e.literal().has_value(); };
  const fact& made = one.outputs[0];
  if (!made.has_value || !std::all_of(made.value.begin(), made.value.end(), is_number)) {
    REQUIRE_MESSAGE((entry.reference != nullptr), std::string(Op::decl.name));
    entry.reference(node_context(one.state));
  }
  REQUIRE_MESSAGE(made.has_value, std::string(Op::decl.name));
  sample out;
  for (const expr dim : made.dims) out.dims.push_back(dim.offset());
  for (const element value : made.value) out.values.push_back(value.literal().value_or(0));
  return out;
}

sample sizes(const integer_list& numbers) {
  return {{to_signed(numbers.size())}, {numbers.begin(), numbers.end()}, dtype::int64};
}

template <class Op> void check_family(const trial& given, sample (*reference)(const trial&) = by_kernel<Op>) {
  const result<> verdict = check_operator<Op>([&](draw) { return given; }, reference, {.rounds = 4});
  CHECK_MESSAGE(verdict, verdict.error().message);
}

/// Over the last dim.
sample normalized(const trial& given) {
  const sample& x = given.inputs[0];
  const std::size_t last = x.dims.size() - 1;
  return sample::of(x.dims, [&](math::position at) {
    const double own = x.at(at);
    double sum = 0;
    for (at[last] = 0; at[last] < x.dims[last]; ++at[last]) sum += x.at(at);
    return own / sum;
  });
}

/// Attention with the scores themselves as weights, which depends on the same elements as the real one.
sample attended(const trial& given) {
  const sample &q = given.inputs[0], &k = given.inputs[1], &v = given.inputs[2];
  return sample::of({q.dims[0], q.dims[1], q.dims[2], v.dims[3]}, [&](const math::position& at) {
    const std::int64_t head = at[1] / (q.dims[1] / k.dims[1]);
    double sum = 0;
    for (std::int64_t key = 0; key < k.dims[2]; ++key)
      for (std::int64_t c = 0; c < q.dims[3]; ++c)
        sum += q.at({at[0], at[1], at[2], c}) * k.at({at[0], head, key, c}) * v.at({at[0], head, key, at[3]});
    return sum;
  });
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
  check_family<onnx::Softmax>({{{{3, 4}}}}, normalized);
  check_family<onnx::LayerNormalization>({{{{2, 3, 4}}, {{4}}}}, normalized);
  check_family<onnx::Attention>({{{{2, 4, 3, 2}}, {{2, 2, 2, 2}}, {{2, 2, 2, 2}}}}, attended);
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
