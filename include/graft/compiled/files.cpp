// Reading and writing the files that have to be fast: ONNX and GE's.
#include <graft/formats/air.ipp>
#include <graft/formats/external.ipp>
#include <graft/formats/file.ipp>
#include <graft/formats/onnx_reader.ipp>
#include <graft/formats/onnx_writer.ipp>
#include <graft/formats/source_files.ipp>
