#include "support/text_graph.hpp"
#include <graft/driver/builtin_rules.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include <stdexcept>

namespace graft::test {
namespace {
class parser {
 public:
  explicit parser(std::string_view text) : text_(text) {}

  graph read_graph() {
    graph_builder g;
    value_list results;
    do {
      if (take("opset "))
        opset = std::stoi(word());
      else if (take("return "))
        results = operands(g);
      else
        statement(g, results);
    } while (take(";"));
    for (const value_id id : results)
      if (id != value_id::none) g.output(id);
    return std::move(g).finish();
  }

  std::int64_t opset = 26;
  std::string_view text_;

 private:
  bool take(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \n"), text_.size()));
    const bool found = text_.starts_with(token);
    if (found) text_.remove_prefix(token.size());
    return found;
  }

  std::string word(const char* ends = " \n,;:=()[]{}") {
    take("");
    const std::string_view found = text_.substr(0, text_.find_first_of(ends));
    text_.remove_prefix(found.size());
    return std::string(found);
  }

  std::vector<std::string> words() {
    std::vector<std::string> out;
    while (!take("]"))
      if (!take(",")) out.push_back(word(",]"));
    return out;
  }

  static bool is_number(const std::string& text) { return text.find_first_not_of("-.0123456789") == std::string::npos; }
  static bool is_real(const std::vector<std::string>& items) {
    return std::any_of(items.begin(), items.end(),
                       [](const std::string& item) { return item.find('.') != std::string::npos; });
  }

  template <class T> static std::vector<T> numbers(const std::vector<std::string>& items) {
    std::vector<T> out(items.size());
    std::transform(items.begin(), items.end(), out.begin(),
                   [](const std::string& item) { return static_cast<T>(std::stold(item)); });
    return out;
  }

  /// `[1, 2]` is a list, and `[1, 2]as[2, 1]` has other dims.
  tensor literal(const std::vector<std::string>& items, bool list) {
    std::vector<std::int64_t> dims(list ? 1 : 0, to_signed(items.size()));
    if (take("as[")) dims = numbers<std::int64_t>(words());
    return is_real(items) ? make_tensor(dims, numbers<float>(items)) : make_tensor(dims, numbers<std::int64_t>(items));
  }

  value_list operands(graph_builder& g) {
    value_list out;
    do {
      const bool list = take("[");
      const std::vector<std::string> items = list ? words() : std::vector{word()};
      if (!list && items[0].empty()) break;
      out.push_back(list || is_number(items[0]) ? g.constant(literal(items, list))
                    : items[0] == "_"           ? value_id::none
                                                : g.value(items[0]));
    } while (take(","));
    return out;
  }

  attribute_value value() {
    if (take("@")) return attribute_reference{word(), 2};
    if (take("tensor[")) return literal(words(), true);
    if (take("{")) {
      graph inner = read_graph();
      take("}");
      return inner;
    }
    if (take("'")) {
      const std::string text = word("'");
      take("'");
      return text;
    }
    const bool list = take("[");
    const std::vector<std::string> items = list ? words() : std::vector{word()};
    if (!items.empty() && !is_number(items[0]))
      return list                                        ? attribute_value(items)
             : items[0] == "true" || items[0] == "false" ? attribute_value(items[0] == "true")
                                                         : items[0];
    if (is_real(items)) return list ? attribute_value(numbers<float>(items)) : numbers<float>(items)[0];
    return list ? attribute_value(numbers<std::int64_t>(items)) : numbers<std::int64_t>(items)[0];
  }

  value_type type() {
    value_type out{value_kind::tensor, parse_dtype(word()).value()};
    if (!take("[")) return out;
    out.dims.emplace();
    for (const std::string& dim : words())
      out.dims->push_back(is_number(dim) ? dimension(std::stoll(dim)) : dimension(dim));
    return out;
  }

  void statement(graph_builder& g, value_list& results) {
    const value_list defined = operands(g);
    if (take(":")) {
      const value_type declared = type();
      for (const value_id id : defined) g.input(g.name(id), declared);
      return;
    }
    take("=");
    const std::string name = word("(");
    take("(");
    const value_list inputs = operands(g);
    if (!take(")")) throw std::invalid_argument(std::string(text_));
    attribute_list attributes;
    for (bool more = take("{"); more; more = take(",") || !take("}")) {
      const std::string key = word();
      if (!take("=")) throw std::invalid_argument(std::string(text_));
      attributes.set(key, value());
    }
    g.add(name, inputs, attributes, results = defined);
  }
};
}  // namespace

model parse_model(std::string_view text) {
  parser in(text);
  model out{.main = in.read_graph(), .opsets = {{"", in.opset}}};
  if (!in.text_.empty()) throw std::invalid_argument(std::string(in.text_));
  for (const node& op : out.main.nodes)
    if (!opset_of(out.opsets, op.domain)) out.opsets.push_back({op.domain, op.domain == "ai.onnx.ml" ? 5 : 1});
  return out;
}

std::string show(const fact& known) {
  std::vector<expr> elements;
  for (const element item : known.value) elements.push_back(item.integer());
  const bool listed = std::any_of(elements.begin(), elements.end(), [](expr item) { return item.known(); });
  return to_string(known) + (listed ? " = " + join(elements) : "");
}

std::string outcome(const model& source, const inference_options& options) {
  const result<analysis> known = infer(source, driver::builtin_rules(), options);
  if (!known) return "error: " + known.error().message;
  std::vector<std::string> outputs;
  for (const declaration& output : source.main.outputs) outputs.push_back(show((*known)[output.value]));
  std::string out = join(outputs, "; ");
  for (const guard& needed : known->guards()) out += concat({" if ", needed.holds});
  return out;
}

std::string outcome(std::string_view text, const inference_options& options) {
  return outcome(parse_model(text), options);
}

std::string types_of(const graph& source) {
  std::vector<std::string> types;
  for (const node& op : source.nodes) types.push_back(op.type);
  return join(types, " ");
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
}  // namespace graft::test
