// Loading and saving by the extension of the file's name.
//
// An output that is a link is written through. If the link leads into another folder and the model has external data,
// it is refused, since that data could lie beside only one of the two names. Weights below 1 KB do not move to a data
// file, and a graph that passes 2 GB without its weights is refused.
#pragma once

#include <graft/formats/dot.hpp>
#include <graft/formats/external.hpp>
#include <graft/formats/json.hpp>
#include <graft/formats/om.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/formats/source_files.hpp>
#include <graft/formats/text.hpp>
#include <graft/support/progress.hpp>

namespace graft {

struct save_options {
  /// Where a model's weights add up to more, they go to external files. The default leaves room under protobuf's 2 GB.
  std::size_t most_inline_bytes = 1'900'000'000;
  /// Of the same model: it labels the edges of a `.dot` file.
  const analysis* shapes = nullptr;
  /// Of the model that this one was made from. Those that the saved model still refers to are spared anyway.
  source_files spared{};
  progress_monitor* monitor = nullptr;
  /// Whether a `.dot` file shows every node; see `write_dot`.
  bool draws_all = true;
  /// If this is set, it is told of each data file that had to take another name.
  std::vector<std::string>* warnings = nullptr;
  /// The nodes that a `.dot` file draws in one box each.
  std::vector<std::vector<node_id>> nests{};
};

/// What decides the format of a file: `.onnx` for `NET.ONNX`.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

/// Reads `.air`, `.om`, `.json`, or protobuf's text form: `.txt` for GE, and `.pbtxt`, `.textproto`, `.txtpb` or
/// `.prototxt` for ONNX. Any other name is read as an `.onnx` file. The model borrows its weights from the mapped file.
result<model> load_model(const std::filesystem::path& path, om_contents contents = om_contents::unpacked);

/// Writes `.onnx`, `.air`, `.json` or `.dot`. After an error, the old files are as they were. Another model may refer
/// to any data file, so none is ever replaced.
result<> save_model(const model& source, const std::filesystem::path& path, const save_options& options = {});

/// Writes several `.onnx` files into the folder of `stem`, all or none. Their weights go to one file beside them,
/// `STEM.data`, which holds equal ones once.
result<> save_with_shared_weights(std::span<const model> sources, std::span<const std::filesystem::path> paths,
                                  const std::filesystem::path& stem, const save_options& options = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/model_file.ipp>
#endif
