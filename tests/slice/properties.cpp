// Inferers against the dependence that brute force finds in a reference function.
#include <doctest/doctest.h>
#include <graft/ops/onnx/images.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/ops/onnx/windows.hpp>
#include <graft/slice/check.hpp>

using namespace graft;

namespace {
std::int64_t first_of(const trial& given, std::string_view name, std::size_t index = 0) {
  return given.attributes.get<std::vector<std::int64_t>>(name)->at(index);
}

trial window_trial(draw between, bool with_filter) {
  const std::int64_t taps = between(1, 4), gap = between(1, 3);
  trial out{{{{1, 1, (taps - 1) * gap + between(1, 8)}}},
            {{"kernel_shape", std::vector{taps}},
             {"strides", std::vector{between(1, 4)}},
             {"dilations", std::vector{gap}},
             {"pads", std::vector{between(0, taps - 1), between(0, taps - 1)}}}};
  if (with_filter) out.inputs.push_back({{1, 1, taps}, std::vector<double>(to_index(taps), 1)});
  return out;
}

/// The sum under each window; or, transposed, of the inputs whose window covers each output.
sample window_sums(const trial& given, bool transposed, bool rounds_up) {
  const std::int64_t size = given.inputs[0].dims[2], taps = first_of(given, "kernel_shape"),
                     stride = first_of(given, "strides"), gap = first_of(given, "dilations");
  const std::int64_t before = first_of(given, "pads"), padding = before + first_of(given, "pads", 1),
                     reach = (taps - 1) * gap + 1;
  std::int64_t count = transposed ? (size - 1) * stride + reach - padding
                                  : (size + padding - reach + (rounds_up ? stride - 1 : 0)) / stride + 1;
  if (given.attributes.find("output_padding") != nullptr) count += first_of(given, "output_padding");
  if (rounds_up && (count - 1) * stride >= size + before) --count;
  return sample::of({1, 1, count}, [&](const math::position& at) {
    double sum = 0;
    for (std::int64_t in = 0; in < size; ++in)
      for (std::int64_t tap = 0; tap < taps; ++tap)
        if ((transposed ? in : at[2]) * stride - before + tap * gap == (transposed ? at[2] : in))
          sum += given.inputs[0].at({0, 0, in});
    return sum;
  });
}

sample list_of(const integer_list& numbers) {
  return {{to_signed(numbers.size())}, {numbers.begin(), numbers.end()}, dtype::int64};
}

template <class Op>
void require_agreement(function_ref<trial(draw)> make_trial, reference_function reference, bool tight = true) {
  const result<> verdict = check_operator<Op>(make_trial, reference, {.rounds = 150, .tight_slices = tight});
  CHECK_MESSAGE(verdict, verdict.error().message);
}

struct Misjudged {
  static constexpr schema decl{"test", "Misjudged", {1}, {"x"}, {"y"}};
};
}  // namespace

template <> struct graft::shape_rule<Misjudged> : math::same_shape_rule {};
template <> struct graft::slice_inferer<Misjudged> : math::unary_inferer {};

TEST_CASE("windows need exactly what their taps touch") {
  require_agreement<onnx::Conv>([](draw d) { return window_trial(d, true); },
                                [](const trial& t) { return window_sums(t, false, false); });
  require_agreement<onnx::ConvTranspose>(
      [](draw d) {
        trial out = window_trial(d, true);
        out.inputs[0].dims[2] += 3;
        return out;
      },
      [](const trial& t) { return window_sums(t, true, false); });
  require_agreement<onnx::AveragePool>(
      [](draw d) {
        trial out = window_trial(d, false);
        out.attributes.set("ceil_mode", 1);
        return out;
      },
      [](trial t) {
        const sample sums = window_sums(t, false, true);
        std::ranges::fill(t.inputs[0].values, 1);
        const sample counts = window_sums(t, false, true);
        return sample::of(sums.dims, [&](const math::position& at) { return sums.at(at) / counts.at(at); });
      });
}

TEST_CASE("a reshape needs exactly the box around its elements") {
  const auto make_trial = [](draw between) {
    integer_list from{1, 1, 1}, to{1, 1, 1};
    for (const std::int64_t factor : {2, 2, 3, 2})
      for (integer_list* dims : {&from, &to}) (*dims)[to_index(between(0, 2))] *= factor;
    return trial{{{from}, list_of(to)}};
  };
  require_agreement<onnx::Reshape>(make_trial, [](const trial& t) {
    sample out{{}, t.inputs[0].values};
    for (const double dim : t.inputs[1].values) out.dims.push_back(static_cast<std::int64_t>(dim));
    return out;
  });
}

TEST_CASE("a resize needs every sample that has a weight") {
  const auto make_trial = [](draw between) {
    const std::array modes{"nearest", "linear", "cubic"}, coordinates{"half_pixel", "asymmetric", "align_corners"};
    return trial{{{{between(2, 9)}}, {{0}}, {{0}}, list_of({between(2, 16)})},
                 {{"mode", modes[to_index(between(0, 2))]},
                  {"coordinate_transformation_mode", coordinates[to_index(between(0, 2))]}}};
  };
  const auto reference = [](const trial& t) {
    const std::string &mode = *t.attributes.get<std::string>("mode"),
                      &coordinates = *t.attributes.get<std::string>("coordinate_transformation_mode");
    const double from = static_cast<double>(t.inputs[0].dims[0]), to = t.inputs[3].values[0];
    return sample::of({static_cast<std::int64_t>(to)}, [&](const math::position& at) {
      const auto x = static_cast<double>(at[0]);
      const double source = coordinates == "asymmetric"   ? x / (to / from)
                            : coordinates == "half_pixel" ? (x + 0.5) / (to / from) - 0.5
                                                          : x * (from - 1) / (to - 1);
      double sum = 0;
      for (std::int64_t in = -3; in < t.inputs[0].dims[0] + 3; ++in) {
        const double distance = static_cast<double>(in) - source;
        const bool weighs = mode == "nearest" ? distance >= -0.5 && distance < 0.5
                                              : std::abs(distance) < (mode == "linear" ? 1 : 2) - 1e-9 &&
                                                    std::abs(std::abs(distance) - 1) > 1e-9;
        const double d = std::abs(distance),
                     cubic = d < 1 ? (1.25 * d - 2.25) * d * d + 1 : -0.75 * (((d - 5) * d + 8) * d - 4);
        const double weight = mode == "nearest" ? 1 : mode == "linear" ? 1 - d : cubic;
        if (weighs) sum += weight * t.inputs[0].at({std::clamp<std::int64_t>(in, 0, t.inputs[0].dims[0] - 1)});
      }
      return sum;
    });
  };
  require_agreement<onnx::Resize>(make_trial, reference, false);
}

TEST_CASE("padding needs exactly what it copies") {
  const auto make_trial = [](draw between) {
    const std::array modes{"constant", "edge", "reflect", "wrap"};
    const std::int64_t size = between(1, 6);
    return trial{{{{size}}, list_of({between(0, size - 1), between(0, size - 1)})},
                 {{"mode", modes[to_index(between(0, 3))]}}};
  };
  require_agreement<onnx::Pad>(make_trial, [](const trial& t) {
    const std::int64_t size = t.inputs[0].dims[0], before = static_cast<std::int64_t>(t.inputs[1].values[0]);
    const std::string& mode = *t.attributes.get<std::string>("mode");
    return sample::of({size + before + static_cast<std::int64_t>(t.inputs[1].values[1])},
                      [&](const math::position& at) {
                        const std::int64_t in = at[0] - before;
                        if (mode == "constant") return in >= 0 && in < size ? t.inputs[0].at({in}) : 0;
                        return t.inputs[0].at({mode == "edge"   ? std::clamp<std::int64_t>(in, 0, size - 1)
                                               : mode == "wrap" ? (in + size) % size
                                                                : size - 1 - std::abs(size - 1 - std::abs(in))});
                      });
  });
}

TEST_CASE("the checker finds a wrong rule and a wrong inferer") {
  const auto make_trial = [](draw between) { return trial{{{{between(3, 6)}}}}; };
  const auto shorter = [](const trial& t) {
    return sample::of({t.inputs[0].dims[0] - 1}, [](const math::position&) { return 0; });
  };
  const auto rotated = [](const trial& t) {
    return sample::of(t.inputs[0].dims,
                      [&](const math::position& at) { return t.inputs[0].at({(at[0] + 1) % t.inputs[0].dims[0]}); });
  };
  CHECK(check_operator<Misjudged>(make_trial, shorter).error().message.find("the rule gives") != std::string::npos);
  CHECK(check_operator<Misjudged>(make_trial, rotated).error().message.find("the inferer gives") != std::string::npos);
}
