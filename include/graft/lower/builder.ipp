#pragma once

#include <graft/lower/builder.hpp>

namespace graft {

GRAFT_INLINE term builder::constant(std::initializer_list<std::int64_t> numbers) const {
  return constant(integer_list(numbers));
}

[[gnu::noinline]] GRAFT_INLINE term builder::constant(const integer_list& numbers) const {
  return constant(make_vector(std::vector<std::int64_t>(numbers.begin(), numbers.end())));
}

[[gnu::noinline]] GRAFT_INLINE term builder::index(std::int64_t number) const { return constant(make_scalar(number)); }

GRAFT_INLINE void builder::results(const terms& values) const {
  for (std::size_t k = 0; k < values.size(); ++k) result(k, values[k]);
}

[[gnu::noinline]] GRAFT_INLINE terms builder::add(const schema& decl, const terms& inputs, attribute_list attributes,
                                                  std::size_t outputs) const {
  if (outputs == 0)
    outputs = std::max<std::size_t>(
        1, to_index(std::ranges::count_if(decl.outputs, [](const port& spec) { return !spec.optional; })));
  if (!ok()) return terms(outputs, term::none);
  graft::result<terms> made = sink_->add(decl, inputs, std::move(attributes), outputs);
  if (!made) unsupported({made.error().message});
  return made ? std::move(*made) : terms(outputs, term::none);
}

[[gnu::noinline]] GRAFT_INLINE attribute_list builder::shared_attributes(const schema& target) const {
  attribute_list out;
  for (const attribute_spec& own : decl_->attributes) {
    const attribute* given = attributes().find(own.name);
    const attribute_value value = given != nullptr ? given->value : default_of(own);
    const std::size_t twin = target.attributes.find(own.name);
    if (twin < target.attributes.size() && value.kind() != attribute_kind::none)
      out.set(own.name, converted(value, target.attributes[twin].kind));
  }
  return out;
}

[[gnu::noinline]] GRAFT_INLINE void builder::become(const schema& target) const { become(target, *inputs_); }

[[gnu::noinline]] GRAFT_INLINE void builder::become(const schema& target, const terms& inputs) const {
  for (const attribute_spec& own : decl_->attributes) {
    const attribute* given = attributes().find(own.name);
    if (given != nullptr && target.attributes.find(own.name) == target.attributes.size() &&
        !is_default(given->value, own))
      unsupported({"its attribute ", quote(own.name), " has no counterpart in ", target.name});
  }
  const bool open_ended = target.outputs[target.outputs.size() - 1].optional;
  results(add(target, inputs, shared_attributes(target), open_ended ? output_count() : 0));
}

GRAFT_INLINE attribute_value builder::default_of(const attribute_spec& spec) {
  if (!spec.has_default) return {};
  if (spec.kind == attribute_kind::string) return spec.text;
  return spec.kind == attribute_kind::real ? attribute_value(static_cast<float>(spec.number))
                                           : converted(static_cast<std::int64_t>(spec.number), spec.kind);
}

GRAFT_INLINE bool builder::is_default(const attribute_value& value, const attribute_spec& spec) {
  if (const auto* text = value.get<std::string>()) return *text == spec.text;
  if (const auto* real = value.get<float>()) return spec.has_default && *real == static_cast<float>(spec.number);
  const attribute_value number = converted(value, attribute_kind::integer);
  return spec.has_default && number.get<std::int64_t>() != nullptr &&
         *number.get<std::int64_t>() == static_cast<std::int64_t>(spec.number);
}

GRAFT_INLINE attribute_value builder::converted(const attribute_value& value, attribute_kind kind) {
  if (value.get<std::int64_t>() != nullptr && kind == attribute_kind::boolean) return *value.get<std::int64_t>() != 0;
  if (value.get<bool>() != nullptr && kind == attribute_kind::integer) return *value.get<bool>() ? 1 : 0;
  return value;
}

}  // namespace graft
