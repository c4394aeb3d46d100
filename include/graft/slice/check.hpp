// A test helper: holds an operator's rule, kernels, definition, slices and pieces against a reference function.
#pragma once

#include <graft/define/interpret.hpp>
#include <graft/define/numbers.hpp>
#include <graft/expr/walk.hpp>
#include <graft/slice/detail/axis_check.hpp>
#include <graft/slice/inferer.hpp>
#include <random>

namespace graft {

struct check_options {
  std::uint64_t seed = 1;
  std::size_t rounds = 100;
  /// Whether a slice must also be no larger than what the reference depends on.
  bool tight_slices = false;
};

/// Draws a number between two others, both included.
using draw = function_ref<std::int64_t(std::int64_t, std::int64_t)>;

namespace detail {
/// Output 0 by the definition.
inline result<sample> interpret_trial(const schema& decl, const inference_entry& rules, const trial& given) {
  workspace space;
  std::vector<tensor> tensors;
  std::vector<const tensor*> inputs;
  tensors.reserve(given.inputs.size());
  operator_call asked{{}, given.attributes};
  for (const sample& input : given.inputs) {
    if (!has_numbers(input.type)) return failure({"graft does not compute with ", input.type});
    std::vector<any_number> numbers;
    for (const double value : input.values)
      numbers.push_back(convert_number({value}, dtype::float64, input.type).value_or(any_number{}));
    inputs.push_back(
        &tensors.emplace_back(encode_numbers(input.type, {input.dims.begin(), input.dims.end()}, numbers)));
    asked.inputs.push_back(space.constant_of(tensors.back()));
  }
  owned_call one(space, decl, asked);
  apply_rules(rules, one.state);
  if (one.state.state != status::answered) return one.fault();
  const result<defined_tensor> defined = define(rules.define, one.state, 0);
  const result<interpreted> made = defined ? interpret(*defined, inputs) : defined.error();
  if (!made) return made.error();
  std::size_t next = 0;
  return sample::of(std::span(made->data.dims), [&](const math::position&) {
    const any_number value = read_number(made->data.type, made->data.data.view(), next++);
    return convert_number(value, made->data.type, dtype::float64).value_or(value).real;
  });
}

class operator_checker {
 public:
  operator_checker(const schema& decl, inference_entry rules, slicing_entry inferer, trial given, draw between,
                   reference_function reference)
      : decl_(decl),
        rules_(rules),
        inferer_(inferer),
        trial_(std::move(given)),
        between_(between),
        reference_(reference) {
    for (sample& input : trial_.inputs) {
      fixed_.push_back(!input.values.empty() || input.dims.contains(0));
      if (!fixed_.back())
        input.values =
            sample::of(input.dims, [&](const math::position&) { return static_cast<double>(between_(1, 9)); }).values;
    }
    expected_ = reference_(trial_);
  }

  result<> run(bool tight) {
    for (const form inputs : {form::dims, form::values, form::symbols})
      if (result<> verdict = check_inference(inputs); !verdict) return verdict;
    if (expected_.values.empty()) return {};
    if (result<> verdict = check_reference_kernel(); !verdict) return verdict;
    if (result<> verdict = check_definition(); !verdict) return verdict;
    if (result<> verdict = check_slice(tight); !verdict) return verdict;
    const result<> verdict = axis_checker(decl_, rules_, inferer_, trial_, fixed_, reference_).run(between_);
    return verdict ? verdict : fault({verdict.error().message});
  }

 private:
  enum class form : std::uint8_t { dims, values, symbols };

  [[nodiscard]] operator_call call_in(workspace& space, form inputs, bindings& sizes) const {
    operator_call out{{}, trial_.attributes};
    for (const sample& input : trial_.inputs) {
      const bool constant = fixed_[out.inputs.size()];
      shape dims;
      for (const std::int64_t dim : input.dims)
        dims.push_back(inputs == form::symbols && !constant
                           ? space.symbols.symbol(sizes.emplace(concat({"n", sizes.size()}), dim).first->first)
                           : dim);
      std::vector<element> elements;
      for (const double value : input.values) elements.push_back(element::real(value));
      out.inputs.push_back(constant || inputs == form::values ? space.tensor_of(input.type, dims, elements)
                                                              : space.tensor_of(input.type, dims));
    }
    return out;
  }

  [[nodiscard]] error fault(text_parts what) const {
    std::vector<integer_list> dims;
    for (const sample& input : trial_.inputs) dims.push_back(input.dims);
    return failure({decl_, " on ", join(dims), ": ", concat(what)});
  }

  result<> check_elements(const fact& computed, const char* by) const {
    constexpr double tolerance = 1e-4;
    for (std::size_t k = 0; k < std::min(computed.value.size(), expected_.values.size()); ++k)
      if (const double wanted = expected_.values[k];
          std::abs(computed.value[k].literal().value_or(wanted) - wanted) > tolerance * std::max(std::abs(wanted), 1.0))
        return fault({by, " and the reference differ in element ", k});
    return {};
  }

  result<> check_reference_kernel() const {
    if (rules_.reference == nullptr) return {};
    workspace space;
    bindings sizes;
    const operator_call given = call_in(space, form::values, sizes);
    owned_call one(space, decl_, given);
    apply_rules(rules_, one.state);
    if (one.state.state == status::answered) rules_.reference(node_context(one.state));
    if (one.state.state == status::invalid) return fault({"the reference kernel refuses: ", one.state.reason});
    return one.state.state == status::answered ? check_elements(one.outputs[0], "the reference kernel") : result<>();
  }

  result<> check_definition() const {
    if (rules_.define == nullptr) return {};
    const result<sample> made = interpret_trial(decl_, rules_, trial_);
    if (!made) return fault({"the definition fails: ", made.error().message});
    std::vector<element> elements;
    for (const double value : made->values) elements.push_back(element::real(value));
    return check_elements({.value = elements}, "the definition");
  }

  result<> check_inference(form inputs) const {
    workspace space;
    bindings sizes;
    const result<std::vector<fact>> out = infer_call(space, decl_, rules_, call_in(space, inputs, sizes));
    if (!out) return fault({out.error().message});
    const fact& inferred = out->front();
    const auto agrees = [&](expr dim, std::int64_t real) { return evaluate(dim, sizes).value_or(real) == real; };
    if (inferred.ranked &&
        !std::equal(inferred.dims.begin(), inferred.dims.end(), expected_.dims.begin(), expected_.dims.end(), agrees))
      return fault({"the rule gives ", inferred, ", and the reference ", expected_.dims});
    if (result<> verdict = check_elements(inferred, "the kernel"); !verdict) return verdict;
    for (const guard& needed : space.guards)
      if (!evaluate(needed.holds, sizes).value_or(true))
        return fault({"the guard ", needed.holds, " refuses sizes that the reference takes"});
    return {};
  }

  /// The box around the elements of an input whose change shows in `wanted`.
  [[nodiscard]] std::optional<region> dependence(std::size_t port, const region& wanted) {
    std::optional<region> box;
    std::size_t flat = 0;
    (void)sample::of(trial_.inputs[port].dims, [&](const math::position& place) {
      double& value = trial_.inputs[port].values[flat++];
      value += 1000;
      const sample changed = reference_(trial_);
      value -= 1000;
      const sample differs = sample::of(expected_.dims, [&](const math::position& at) {
        const auto inside = [](std::int64_t index, range part) {
          return part.begin.offset() <= index && index < part.end.offset();
        };
        return std::equal(at.begin(), at.end(), wanted.begin(), inside) && changed.at(at) != expected_.at(at) ? 1 : 0;
      });
      if (std::ranges::count(differs.values, 1) == 0) return 0;
      if (!box) box = region::filled(place.size(), {int64_max, 0});
      for (std::size_t k = 0; k < place.size(); ++k) (*box)[k] = hull((*box)[k], {place[k], place[k] + 1});
      return 0;
    });
    return box;
  }

  result<> check_slice(bool tight) {
    workspace space;
    bindings sizes;
    region wanted;
    for (const std::int64_t dim : expected_.dims) {
      const std::int64_t begin = between_(0, dim - 1);
      wanted.push_back({begin, between_(begin + 1, dim)});
    }
    const result<slice_answer> answer =
        slice_call(space, decl_, rules_, inferer_, call_in(space, form::dims, sizes), 0, wanted);
    if (!answer) return fault({answer.error().message});
    for (std::size_t port = 0; port < trial_.inputs.size(); ++port) {
      if (fixed_[port]) continue;
      const std::optional<region> real = dependence(port, wanted);
      const input_need& given = answer->inputs[port];
      const auto covers = [&](range needed, range part) { return tight ? needed == part : hull(needed, part) == part; };
      if (real ? !given.needed || !std::equal(real->begin(), real->end(), given.part.begin(), covers)
               : tight && given.needed)
        return fault({wanted, " depends on ", real ? to_string(*real) : "none", " of input ", port,
                      ", but the inferer gives ", given.needed ? to_string(given.part) : "none"});
    }
    return {};
  }

  const schema& decl_;
  inference_entry rules_;
  slicing_entry inferer_;
  trial trial_;
  draw between_;
  reference_function reference_;
  std::vector<bool> fixed_;
  sample expected_;
};
}  // namespace detail

/// Runs seeded trials, with constant and with symbolic dims. The error describes the first disagreement.
template <operator_type Op>
result<> check_operator(function_ref<trial(draw)> make_trial, reference_function reference,
                        const check_options& options = {}) {
  std::mt19937_64 engine(options.seed);
  const auto between = [&](std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(engine() % static_cast<std::uint64_t>(most - least + 1));
  };
  for (std::size_t round = 0; round < options.rounds; ++round) {
    detail::operator_checker checker(Op::decl, inference_entry::of<Op>(), slicing_entry::of<Op>(), make_trial(between),
                                     between, reference);
    if (result<> verdict = checker.run(options.tight_slices); !verdict) return verdict;
  }
  return {};
}

/// The same with the operator's definition as the reference, which tests its other traits.
template <operator_type Op>
  requires has_trait<definition, Op>
result<> check_operator(function_ref<trial(draw)> make_trial, const check_options& options = {}) {
  result<> first_fault;
  const auto by_definition = [&](const trial& given) {
    const result<sample> made = detail::interpret_trial(Op::decl, inference_entry::of<Op>(), given);
    if (!made && first_fault) first_fault = failure({Op::decl, ": the definition fails: ", made.error().message});
    return made ? *made : sample{{0}};
  };
  const result<> verdict = check_operator<Op>(make_trial, by_definition, options);
  return first_fault ? verdict : first_fault;
}

}  // namespace graft
