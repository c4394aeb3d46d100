#pragma once

#include <graft/formats/air.hpp>
#include <graft/formats/detail/ge_dump.hpp>
#include <graft/formats/detail/text_fields.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/text.hpp>
#include <graft/serial/json.hpp>

namespace graft {

namespace detail {
[[nodiscard]] inline const text_schema& ge_text_schema() {
  static const text_schema fields(ge_text_fields);
  return fields;
}

/// Throws an `error`.
[[nodiscard]] inline blob wire_form(const text_schema& fields, std::string_view text, std::string_view type) {
  blob out(text_translator(fields, text).translate(type));
  if (!is_utf8(std::string(text))) throw failure(error_kind::file, {"the text is not in UTF-8; save it so"});
  return out;
}
}  // namespace detail

GRAFT_INLINE result<model> read_ge_text(std::string_view text, const std::shared_ptr<const tensor_source>& source) {
  return detail::catch_faults<model>([&] {
    return detail::or_throw(read_air(detail::wire_form(detail::ge_text_schema(), text, "ModelDef"), source));
  });
}

GRAFT_INLINE result<model> read_onnx_text(std::string_view text, const std::shared_ptr<const tensor_source>& source) {
  static const detail::text_schema fields(detail::onnx_text_fields);
  return detail::catch_faults<model>([&] {
    model read = detail::or_throw(read_onnx(detail::wire_form(fields, text, "ModelProto"), source));
    return detail::is_ge_dump(read) ? detail::ge_dump_reader(detail::ge_text_schema()).read(read.main)
                                    : std::move(read);
  });
}

}  // namespace graft
