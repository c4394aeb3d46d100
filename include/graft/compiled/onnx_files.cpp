// Reading and writing ONNX.
#include <graft/formats/external.ipp>
#include <graft/formats/file.ipp>
#include <graft/formats/onnx_reader.ipp>
#include <graft/formats/onnx_writer.ipp>
#include <graft/formats/source_files.ipp>
