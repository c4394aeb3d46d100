#pragma once

#include <graft/formats/detail/onnx_values.hpp>
#include <graft/formats/onnx_reader.hpp>

namespace graft {

namespace detail::onnx_proto {

class reader {
 public:
  explicit reader(std::shared_ptr<const tensor_source> source) : stores_{std::move(source)} {}

  [[nodiscard]] model read_model(detail::wire_reader in) {
    model out{.ir_version = 0};
    detail::merged_message main;
    while (in.next()) {
      switch (in.field()) {
        case model_field::ir_version: out.ir_version = read_number(in, out.rest); break;
        case model_field::producer: read_text(in, out.producer, out.rest); break;
        case model_field::producer_version: read_text(in, out.producer_version, out.rest); break;
        case model_field::doc: read_text(in, out.doc, out.rest); break;
        case model_field::graph: main.add(in.message()); break;
        case model_field::opset: out.opsets.push_back(read_opset(in.message())); break;
        case model_field::metadata: out.metadata.push_back(read_pair(in, out.rest)); break;
        case model_field::function: out.functions.push_back(read_function(in.message())); break;
        default: out.rest += in.skip();
      }
    }
    if (!main) in.fail({"the file ends without a graph"});
    out.main = read_graph(main.reader());
    return out;
  }

 private:
  [[nodiscard]] static opset_import read_opset(detail::wire_reader in) {
    opset_import out;
    while (in.next()) {
      if (in.field() == 1)
        read_text(in, out.domain, out.rest);
      else if (in.field() == 2)
        out.version = read_number(in, out.rest);
      else
        out.rest += in.skip();
    }
    return out;
  }

  [[nodiscard]] static declaration read_declaration(detail::wire_reader in, value_table& values) {
    declaration out;
    detail::merged_message type;
    while (in.next()) {
      if (in.field() == 1)
        out.value = values[in.text()];
      else if (in.field() == 2)
        type.add(in.message());
      else
        out.rest += in.skip();
    }
    if (type) out.type = read_type(type.reader());
    return out;
  }

  /// The value that an attribute of this kind has where the file gives none.
  [[nodiscard]] static attribute_value empty_value(attribute_kind kind) {
    switch (kind) {
      case attribute_kind::real: return 0.0F;
      case attribute_kind::integer: return 0;
      case attribute_kind::string: return "";
      case attribute_kind::tensor: return tensor();
      case attribute_kind::graph: return graph();
      case attribute_kind::reals: return std::vector<float>();
      case attribute_kind::integers: return std::vector<std::int64_t>();
      case attribute_kind::strings: return std::vector<std::string>();
      case attribute_kind::tensors: return std::vector<tensor>();
      case attribute_kind::graphs: return std::vector<graph>();
      case attribute_kind::sparse_tensor: return sparse_tensor();
      case attribute_kind::sparse_tensors: return std::vector<sparse_tensor>();
      case attribute_kind::value_type: return value_type();
      case attribute_kind::value_types: return std::vector<value_type>();
      default: return {};
    }
  }

  /// What the occurrences of `field` in an attribute amount to. `in` is at the first.
  [[nodiscard]] attribute_value read_value(detail::wire_reader in) {
    const std::uint32_t field = in.field();
    const auto each = [&](auto read) {
      do {
        if (in.field() == field)
          read();
        else
          in.skip();
      } while (in.next());
    };
    const auto last = [&](auto read) {
      decltype(read()) value{};
      each([&] { value = read(); });
      return value;
    };
    const auto list = [&](auto read) {
      std::vector<decltype(read())> items;
      each([&] { items.push_back(read()); });
      return items;
    };
    detail::merged_message parts;
    const auto merged = [&] {
      each([&] { parts.add(field == attribute_field::graph ? in.nested() : in.message()); });
      return parts.reader();
    };
    switch (field) {
      case attribute_field::real: return last([&] { return in.real(); });
      case attribute_field::integer: return last([&] { return in.integer(); });
      case attribute_field::string: return std::string(last([&] { return in.text(); }));
      case attribute_field::tensor: return read_tensor(merged(), stores_);
      case attribute_field::graph: return read_graph(merged());
      case attribute_field::sparse_tensor: return read_sparse(merged(), stores_);
      case attribute_field::value_type: return read_type(merged());
      case attribute_field::strings: return list([&] { return std::string(in.text()); });
      case attribute_field::tensors: return list([&] { return read_tensor(in.message(), stores_); });
      case attribute_field::graphs: return list([&] { return read_graph(in.nested()); });
      case attribute_field::sparse_tensors: return list([&] { return read_sparse(in.message(), stores_); });
      case attribute_field::value_types: return list([&] { return read_type(in.message()); });
      case attribute_field::reals: {
        std::vector<float> numbers;
        each([&] { in.reals(numbers); });
        return numbers.empty() ? attribute_value() : std::move(numbers);
      }
      default: {
        std::vector<std::int64_t> numbers;
        each([&] { in.integers(numbers); });
        return numbers.empty() ? attribute_value() : std::move(numbers);
      }
    }
  }

  [[nodiscard]] static bool holds_value(std::uint32_t field) {
    return std::ranges::find(value_fields, field) != value_fields.end();
  }

  /// Of several fields with a value, only the one of the attribute's type counts. The others go to its residue.
  [[gnu::cold]] static std::optional<detail::wire_reader> choose_value(detail::wire_reader in, std::uint32_t wanted,
                                                                       residue& rest) {
    std::optional<detail::wire_reader> first;
    while (in.next()) {
      if (in.field() == wanted && !first) first = in;
      const bool spare = in.field() != wanted && holds_value(in.field());
      if (const std::string_view bytes = in.skip(); spare) rest += bytes;
    }
    return first;
  }

  [[gnu::noinline]] void read_attribute(detail::wire_reader in, attribute_list& owner) {
    const detail::wire_reader start = in;
    attribute& out = owner.emplace_back();
    std::optional<std::string_view> reference;
    std::optional<detail::wire_reader> value;
    std::uint32_t other_value = 0;
    std::int64_t type = 0;
    while (in.next()) {
      switch (in.field()) {
        case attribute_field::name: read_text(in, out.name, out.rest); break;
        case attribute_field::type: type = read_number(in, out.rest); break;
        case attribute_field::reference:
          if (reference = in.text(); reference->empty()) out.rest += in.consumed();
          break;
        default:
          if (!holds_value(in.field())) {
            out.rest += in.skip();
            break;
          }
          if (!value) value = in;
          if (value->field() != in.field()) other_value = in.field();
          in.skip();
      }
    }
    if (to_index(type) >= attribute_kinds.size())
      in.fail({"attribute ", quote(out.name), " has the unknown type ", type});
    if (other_value != 0) value = choose_value(start, type != 0 ? value_fields[to_index(type)] : other_value, out.rest);
    if (value) out.value = read_value(*value);
    const attribute_kind kind = attribute_kinds[to_index(type)];
    if (reference && !reference->empty()) {
      out.value = attribute_reference{std::string(*reference), static_cast<std::int32_t>(type)};
    } else if (kind == attribute_kind::none) {
      out.spelling = attribute_spelling::untyped;
    } else if (out.value.kind() == attribute_kind::none) {
      out.value = empty_value(kind);
      out.spelling = attribute_spelling::value_omitted;
    } else if (out.value.kind() != kind) {
      in.fail({"attribute ", quote(out.name), " is declared as ", kind, " but holds ", out.value.kind()});
    } else if (other_value != 0) {
      out.spelling = attribute_spelling::several_values;
    }
  }

  /// Most of a file's fields pass through here, and g++ on its own inlines too little of protozero.
  [[gnu::flatten]] void read_node(detail::wire_reader in, graph& owner) {
    node& out = owner.nodes.emplace_back();
    while (in.next()) {
      switch (in.field()) {
        case node_field::input: out.inputs.push_back(owner.values[in.text()]); break;
        case node_field::output: out.outputs.push_back(owner.values[in.text()]); break;
        case node_field::name: read_text(in, out.name, out.rest); break;
        case node_field::type: read_text(in, out.type, out.rest); break;
        case node_field::attribute: read_attribute(in.message(), out.attributes); break;
        case node_field::domain: read_text(in, out.domain, out.rest); break;
        case node_field::overload: out.overload = std::string(in.text()); break;
        default: out.rest += in.skip();
      }
    }
  }

  [[nodiscard]] graph read_graph(detail::wire_reader in) {
    graph out;
    std::size_t nodes = 0, others = 0;
    for (detail::wire_reader ahead = in; ahead.next(); ahead.skip())
      ++(ahead.field() == graph_field::node ? nodes : others);
    out.nodes.reserve(nodes);
    out.values.reserve(nodes + others);
    while (in.next()) {
      switch (in.field()) {
        case graph_field::node: read_node(in.message(), out); break;
        case graph_field::name: read_text(in, out.name, out.rest); break;
        case graph_field::input: out.inputs.push_back(read_declaration(in.message(), out.values)); break;
        case graph_field::output: out.outputs.push_back(read_declaration(in.message(), out.values)); break;
        case graph_field::value_info: out.value_info.push_back(read_declaration(in.message(), out.values)); break;
        case graph_field::sparse_initializer:
          (void)out.values[out.sparse_initializers.emplace_back(read_sparse(in.message(), stores_)).values.name];
          break;
        case graph_field::initializer: {
          initializer& weight =
              out.initializers.emplace_back(initializer{value_id::none, read_tensor(in.message(), stores_)});
          weight.value = out.values[std::exchange(weight.data.name, {})];
          break;
        }
        default: out.rest += in.skip();
      }
    }
    return out;
  }

  [[nodiscard]] function read_function(detail::wire_reader in) {
    function out;
    graph& body = out.body;
    while (in.next()) {
      switch (in.field()) {
        case function_field::name: read_text(in, out.name, out.rest); break;
        case function_field::domain: read_text(in, out.domain, out.rest); break;
        case function_field::overload: read_text(in, out.overload, out.rest); break;
        case function_field::input: body.inputs.push_back({body.values[in.text()]}); break;
        case function_field::output: body.outputs.push_back({body.values[in.text()]}); break;
        case function_field::parameter: out.parameters.emplace_back(in.text()); break;
        case function_field::default_attribute: read_attribute(in.message(), out.defaults); break;
        case function_field::node: read_node(in.message(), body); break;
        case function_field::opset: out.opsets.push_back(read_opset(in.message())); break;
        case function_field::value_info: body.value_info.push_back(read_declaration(in.message(), body.values)); break;
        default: out.rest += in.skip();
      }
    }
    return out;
  }

  tensor_stores stores_;
};

}  // namespace detail::onnx_proto

GRAFT_INLINE result<model> read_onnx(const blob& file, std::shared_ptr<const tensor_source> source) {
  return detail::catch_faults<model>(
      [&] { return detail::onnx_proto::reader(std::move(source)).read_model(detail::wire_reader(file)); });
}

}  // namespace graft
