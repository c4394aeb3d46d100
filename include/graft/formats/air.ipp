#pragma once

#include <graft/formats/air.hpp>
#include <graft/formats/detail/model_def.hpp>

namespace graft {

GRAFT_INLINE result<model> read_air(const blob& file, const std::shared_ptr<const tensor_source>& source) {
  return detail::catch_faults<model>([&] {
    model out = detail::read_model_def(detail::wire_reader(file));
    detail::for_each_ge_node(out, [&](node& op) { detail::attach_weight_file(op, source); });
    return out;
  });
}

GRAFT_INLINE result<std::string> write_air(const model& source) {
  if (source.dialect != dialect::ge)
    return failure(error_kind::file, {"an ONNX model cannot be stored as GE; lower it first"});
  return detail::catch_faults<std::string>([&] {
    detail::wire_writer out;
    out.text_if_any(detail::air_field::name, source.name);
    out.raw(source.rest);
    detail::write_ge_graph(out, detail::air_field::graph, source.main);
    for (const graph& part : source.subgraphs) detail::write_ge_graph(out, detail::air_field::graph, part);
    detail::write_attribute_map(out, detail::air_field::attributes, source.attributes);
    return std::move(out).finish();
  });
}

}  // namespace graft
