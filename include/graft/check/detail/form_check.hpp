// What ONNX asks of the form of a model, whatever its operators are.
#pragma once

#include <graft/check/findings.hpp>
#include <graft/infer/stored.hpp>

namespace graft::detail {

class form_check {
 public:
  form_check(const model& source, const inference_table& rules, findings& out)
      : source_(source), rules_(rules), operators_(source), out_(out) {}

  void run() {
    if (is_onnx()) check_header();
    check_graph(source_.main, {});
    for (const graph& part : source_.subgraphs) check_graph(part, {});
    std::set<std::array<std::string_view, 3>> defined;
    for (const function& callee : source_.functions) {
      if (!defined.insert({callee.domain, callee.name, callee.overload}).second)
        fail({"two functions are named ", quote(callee.name)});
      check_function(callee);
    }
  }

 private:
  using name_views = std::set<std::string_view>;

  /// The names that a graph has defined so far.
  struct scope {
    const scope* outer = nullptr;
    bool is_in_function = false;
    name_views names{};

    [[nodiscard]] bool sees(std::string_view name) const {
      return names.contains(name) || (outer != nullptr && outer->sees(name));
    }
  };

  [[nodiscard]] bool is_onnx() const { return source_.dialect == dialect::onnx; }
  void fail(text_parts what) { out_.faults.emplace_back(failure(what)); }
  void fail(const graph& part, const node& op, text_parts what) {
    out_.faults.emplace_back(failure_at(part, op, {": ", concat(what)}));
  }

  void check_header() {
    constexpr std::int64_t first_with_opsets = 3, newest_ir_version = 14;
    if (source_.ir_version < 1)
      fail({"the model has no IR version"});
    else if (source_.ir_version < first_with_opsets && !source_.opsets.empty())
      fail({"a model of IR version ", source_.ir_version, " cannot import opsets"});
    if (source_.ir_version > newest_ir_version)
      fail({"expected an IR version of at most ", newest_ir_version, ", found ", source_.ir_version});
    name_views keys;
    for (const auto& [key, text] : source_.metadata)
      if (!keys.insert(key).second) fail({"the metadata has the key ", quote(key), " twice"});
    const graph& main = source_.main;
    if (main.outputs.empty()) fail({"the model has no output"});
    for (const declaration& input : main.inputs) {
      if (input.type.kind == value_kind::absent)
        fail({"the input ", quote(main.values.name(input.value)), " has no type"});
      if (input.type.kind == value_kind::tensor && !input.type.dims)
        out_.faults.emplace_back(failure({"the input ", quote(main.values.name(input.value)), " has no shape"}),
                                 fault_topic::input_shape);
    }
    for (const std::vector<declaration>* list : {&main.inputs, &main.outputs, &main.value_info})
      for (const declaration& stored : *list)
        if (const std::string fault = stored.type.kind == value_kind::tensor ? fault_of(stored.type.type) : "";
            !fault.empty())
          fail({"the value ", quote(main.values.name(stored.value)), " ", fault});
  }

  /// The IR version with which a type came to ONNX.
  [[nodiscard]] static std::int64_t arrival_of(dtype type) {
    constexpr auto firsts = std::to_array<std::pair<dtype, std::int64_t>>({{dtype::float6e2m3, 14},
                                                                           {dtype::uint2, 13},
                                                                           {dtype::float8e8m0, 12},
                                                                           {dtype::float4e2m1, 11},
                                                                           {dtype::uint4, 10},
                                                                           {dtype::float8e4m3fn, 9},
                                                                           {dtype::bfloat16, 4}});
    for (const auto& [first, version] : firsts)
      if (type >= first) return version;
    return 0;
  }

  [[nodiscard]] std::string fault_of(dtype type) const {
    if (type == dtype::undefined || type > last_onnx_type) return "has no valid element type";
    return source_.ir_version >= arrival_of(type)
               ? ""
               : concat({"is of ", type, ", which needs IR version ", arrival_of(type)});
  }

  void check_function(const function& callee) {
    name_views parameters;
    for (const std::string& name : callee.parameters)
      if (!parameters.insert(name).second)
        fail({"the function ", quote(callee.name), " has the attribute ", quote(name), " twice"});
    std::set<value_id> outputs;
    for (const declaration& output : callee.body.outputs)
      if (!outputs.insert(output.value).second)
        fail(
            {"the function ", quote(callee.name), " returns ", quote(callee.body.values.name(output.value)), " twice"});
    if (std::set<const function*> seen; reaches(callee.body, callee, seen))
      fail({"the function ", quote(callee.name), " calls itself"});
    check_graph(callee.body, {.is_in_function = true}, true);
  }

  [[nodiscard]] bool reaches(const graph& start, const function& wanted, std::set<const function*>& seen) const {
    for (std::vector<const graph*> open{&start}; !open.empty();) {
      const graph* next = open.back();
      open.pop_back();
      for (const node& op : next->nodes) {
        for_each_subgraph(op, [&](const graph& inner) { open.push_back(&inner); });
        const function* callee = operators_.resolve(op, rules_).callee;
        if (callee == &wanted) return true;
        if (callee != nullptr && seen.insert(callee).second) open.push_back(&callee->body);
      }
    }
    return false;
  }

  void check_graph(const graph& part, scope here, bool is_function = false) {
    if (is_onnx() && !is_function && part.name.empty()) fail({"a graph has no name"});
    check_given(part, here);
    name_views node_names;
    for (const node& op : part.nodes) {
      // onnxruntime makes initializers of the constants, and renames the nodes of a function.
      const inference_table::row row = operators_.resolve(op, rules_).row;
      const bool keeps_name = !is_onnx() || (!here.is_in_function && !(row && row.entry->properties.constant));
      if (!op.name.empty() && keeps_name && !node_names.insert(op.name).second)
        fail(part, op, {"another node has its name"});
      check_attributes(part, op);
      for_each_subgraph(op, [&](const graph& inner) { check_graph(inner, {&here, here.is_in_function}); });
      if (is_onnx()) check_names(part, op, here);
    }
    for (const declaration& output : part.outputs)
      if (const std::string_view name = part.values.name(output.value);
          is_onnx() && here.outer != nullptr && !here.names.contains(name))
        fail({"the subgraph ", quote(part.name), " returns ", quote(name), ", which it does not define"});
  }

  void check_names(const graph& part, const node& op, scope& here) {
    if (op.domain != canonical_domain(op.domain) &&
        std::ranges::none_of(source_.opsets, [&](const opset_import& one) { return one.domain == op.domain; }))
      fail(part, op, {"the model does not import the domain ", quote(op.domain)});
    for (const value_id input : op.inputs)
      if (input != value_id::none && !here.sees(part.values.name(input)))
        fail(part, op, {"it reads ", quote(part.values.name(input)), ", which nothing before it defines"});
    for (const value_id output : op.outputs) {
      if (output == value_id::none) continue;
      if (here.sees(part.values.name(output)))
        fail(part, op, {"it defines ", quote(part.values.name(output)), " again"});
      here.names.insert(part.values.name(output));
    }
  }

  /// The inputs and the initializers.
  void check_given(const graph& part, scope& here) {
    std::map<value_id, const value_type*> declared;
    for (const declaration& input : part.inputs) {
      declared.emplace(input.value, &input.type);
      if (!here.names.insert(part.values.name(input.value)).second)
        fail({"the input ", quote(part.values.name(input.value)), " is listed twice"});
    }
    name_views weights;
    for (const initializer& weight : part.initializers) {
      const std::string_view name = part.values.name(weight.value);
      const auto input = declared.find(weight.value);
      if (input != declared.end() && !fits(weight.data, *input->second))
        fail({"the initializer ", quote(name), " does not fit its input, which is ", spelled(*input->second)});
      if (input == declared.end() && is_onnx() && source_.ir_version >= 1 && !initializers_are_overridable(source_))
        fail({"the initializer ", quote(name), " has to be an input too at IR version ", source_.ir_version});
      if (!weights.insert(name).second) fail({"two initializers are named ", quote(name)});
      if (const std::string fault = fault_of(weight.data); !fault.empty())
        fail({"the initializer ", quote(name), " ", fault});
      here.names.insert(name);
    }
    for (const sparse_tensor& weight : part.sparse_initializers) here.names.insert(weight.values.name);
  }

  [[nodiscard]] static bool fits(const tensor& data, const value_type& type) {
    const auto agrees = [](const dimension& dim, std::int64_t size) { return !(dim.size >= 0) || dim.size == size; };
    return type.kind != value_kind::tensor ||
           (type.type == data.type && (!type.dims || std::equal(type.dims->begin(), type.dims->end(), data.dims.begin(),
                                                                data.dims.end(), agrees)));
  }

  [[nodiscard]] std::string fault_of(const tensor& data) const {
    if (std::string fault = is_onnx() ? fault_of(data.type) : ""; !fault.empty()) return fault;
    if (data.has_spare_elements) return "has elements in a field that does not go with its type or its storage";
    const result<blob> bytes = data.bytes();
    if (!bytes) return "cannot be read: " + bytes.error().message;
    if (data.type == dtype::string && !data.ge)
      return checked_product(data.dims) == to_signed(data.strings.size())
                 ? ""
                 : concat({"has ", data.strings.size(), " strings, which do not fit its dims"});
    const std::optional<std::int64_t> wanted = info(data.type).bits > 0 ? data.byte_size() : to_signed(bytes->size());
    return wanted == to_signed(bytes->size()) ? ""
                                              : concat({"has ", bytes->size(), " bytes, but its type and dims ",
                                                        wanted ? concat({"call for ", *wanted}) : "are not valid"});
  }

  void check_attributes(const graph& part, const node& op) {
    name_views seen;
    for (const attribute& given : op.attributes) {
      if (!seen.insert(given.name).second) fail(part, op, {"it has the attribute ", quote(given.name), " twice"});
      const auto* data = given.value.get<tensor>();
      std::string fault = data != nullptr ? fault_of(*data) : "";
      if (given.spelling == attribute_spelling::several_values) fault = "has values of several kinds";
      if (given.spelling == attribute_spelling::untyped && is_onnx() && source_.ir_version >= 2) fault = "has no type";
      if (!fault.empty()) fail(part, op, {"its attribute ", quote(given.name), " ", fault});
    }
  }

  const model& source_;
  const inference_table& rules_;
  operator_resolver operators_;
  findings& out_;
};

}  // namespace graft::detail
