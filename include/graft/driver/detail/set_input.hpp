// Making an input a constant, from its elements as a person types them.
#pragma once

#include <cmath>
#include <graft/define/numbers.hpp>
#include <graft/ir/model.hpp>
#include <graft/serial/json.hpp>

namespace graft::driver::detail {

/// False if some element is no number of this type.
[[nodiscard]] inline bool add_numbers(const json& given, dtype type, std::vector<any_number>& out) {
  if (given.is_array()) return std::ranges::all_of(given, [&](const json& one) { return add_numbers(one, type, out); });
  if (!given.is_number() && !given.is_boolean()) return false;
  const json plain = given.is_boolean() ? json(given.get<bool>() ? 1 : 0) : given;
  any_number number{plain.get<double>()};
  if (!is_floating(type)) {
    const auto [least, most] = type == dtype::boolean ? std::pair(0.0, 1.0) : finite_range(type);
    if (!plain.is_number_integer() || number.real < least || number.real > most) return false;
    number.whole = plain.get<std::int64_t>();
  }
  if (is_floating(type) && std::abs(number.real) > finite_range(type).second) return false;
  out.push_back(narrowed(number, type));
  return true;
}

/// `text` lists the elements in row-major order, with or without brackets. One element fills a tensor of fixed dims.
inline result<> set_input(model& target, const std::string& name, const std::string& text) {
  const auto refuse = [&](text_parts why) {
    return failure(error_kind::request, {"cannot set ", quote(name), ": ", concat(why)});
  };
  constexpr std::size_t most_brackets = 4096;  // each is a level of recursion
  graph& main = target.main;
  const value_id id = main.values.find(name);
  const auto input = std::ranges::find(main.inputs, id, &declaration::value);
  if (target.dialect != dialect::onnx || input == main.inputs.end())
    return refuse({"it is no input of an ONNX model, or is set twice"});
  const value_type declared = input->type;
  std::vector<any_number> numbers;
  if (declared.kind != value_kind::tensor || !has_numbers(declared.type)) return refuse({"it holds no numbers"});
  if (std::ranges::count(text, '[') > to_signed(most_brackets) ||
      !add_numbers(json::parse("[" + lower_case(text) + "]", nullptr, false), declared.type, numbers))
    return refuse({"expected elements of ", declared.type, ", found ", quote(text)});

  std::vector<std::int64_t> dims, fixed;
  for (const dimension& dim : declared.dims.value_or(std::vector<dimension>(numbers.size() == 1 ? 0 : 1))) {
    dims.push_back(dim.size >= 0 ? *dim.size : -1);
    if (dims.back() >= 0) fixed.push_back(dims.back());
  }
  const std::int64_t count = checked_product(fixed).value_or(int64_max);
  if (fixed.size() + 1 < dims.size()) return refuse({"more than one of its dims is open"});
  if (fixed.size() == dims.size() && numbers.size() == 1 && count <= to_signed(limits::folded_elements))
    numbers.resize(to_index(count), any_number(numbers[0]));
  std::ranges::replace(dims, -1, std::ssize(numbers) / std::max<std::int64_t>(count, 1));
  if (checked_product(dims) != std::ssize(numbers))
    return refuse(
        {"expected ", fixed.size() < dims.size() ? "a multiple of " : "", count, " elements, found ", numbers.size()});

  if (initializers_are_overridable(target))
    main.inputs.erase(input);
  else
    input->type = tensor_type(declared.type, {dims.begin(), dims.end()});
  std::erase_if(main.initializers, [&](const initializer& weight) { return weight.value == id; });
  main.initializers.push_back({id, encode_numbers(declared.type, dims, numbers)});
  return {};
}

}  // namespace graft::driver::detail
