// What the fuzzers do with their bytes: read them, and go on into inference.
#pragma once

#include <graft/driver/builtin_rules.hpp>
#include <graft/expr/parse.hpp>
#include <graft/formats/json.hpp>
#include <graft/formats/om.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/formats/text.hpp>
#include <graft/infer/infer.hpp>

namespace graft::test {

/// Whether the bytes were accepted. `reader` is onnx, air, om, json, txt, pbtxt or expr.
inline bool read_and_infer(std::string_view reader, std::string_view bytes) {
  if (reader == "expr") {
    arena symbols;
    const result<condition> stated = parse_condition(bytes, symbols);
    if (stated) (void)assume(*stated);
    const result<expr> formula = parse_expr(bytes, symbols);
    return formula && parse_expr(to_string(simplified(*formula)), symbols);
  }
  const blob file(nullptr, bytes);
  const result<model> read = reader == "onnx"    ? read_onnx(file)
                             : reader == "air"   ? read_air(file)
                             : reader == "om"    ? read_om(file)
                             : reader == "txt"   ? read_ge_text(bytes)
                             : reader == "pbtxt" ? read_onnx_text(bytes)
                                                 : read_json(bytes);
  return read && infer(*read, driver::builtin_rules());
}

}  // namespace graft::test
