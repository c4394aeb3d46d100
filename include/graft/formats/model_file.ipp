#pragma once

#include <graft/formats/detail/model_def.hpp>
#include <graft/formats/model_file.hpp>

namespace graft {

GRAFT_INLINE std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

namespace detail {

inline constexpr std::size_t smallest_external = 1024;

/// Moves to `NAME.data` the weights that do not fit, and the external ones that `path` could not reach. Nothing if
/// there are none.
inline std::optional<model> place_beside(const model& source, const std::filesystem::path& path,
                                         const save_options& options, staged_files& files) {
  constexpr std::size_t alignment = 4096;
  const std::string folder = folder_source::beside(path)->folder().string(), name = path.filename().string() + ".data";
  std::size_t inline_bytes = 0, offset = 0;
  bool unreachable = false;
  for_each_tensor(source, [&](const tensor& data) {
    inline_bytes += data.data.size();
    unreachable = unreachable || (data.source && !data.source->reads_from(folder));
  });
  const bool spills = inline_bytes > options.most_inline_bytes;
  if (!spills && !unreachable) return std::nullopt;
  model target = source;
  edit_tensors(target, [&](tensor& data) {
    if (!data.source && (!spills || data.data.size() < smallest_external)) return;
    const blob bytes = or_throw(data.bytes());
    const std::string gap(bytes.size() >= alignment ? (alignment - offset % alignment) % alignment : 0, '\0');
    for (const std::string_view part : {std::string_view(gap), bytes.view()})
      or_throw(files.append(path.parent_path() / name, part));
    data.external = {
        {"location", name}, {"offset", std::to_string(offset + gap.size())}, {"length", std::to_string(bytes.size())}};
    data.storage = tensor_storage::external;
    data.data = {};
    offset += gap.size() + bytes.size();
  });
  return target;
}

/// GE's way: one file for each Const, under `air_weight/NAME/`.
inline std::optional<model> place_weight_files(const model& source, const std::filesystem::path& path,
                                               const save_options& options, staged_files& files) {
  if (source.dialect != dialect::ge) return std::nullopt;
  std::size_t total = 0;
  for_each_tensor(source, [&](const tensor& data) { total += or_throw(data.bytes()).size(); });
  if (total <= options.most_inline_bytes) return std::nullopt;
  model target = source;
  const std::filesystem::path folder = "air_weight" / path.filename();
  std::error_code ignored;  // writing the first file reports it
  std::filesystem::create_directories(path.parent_path() / folder, ignored);
  std::size_t count = 0;
  for_each_ge_node(target, [&](node& op) {
    const blob bytes = const_value(op) != nullptr ? or_throw(const_value(op)->bytes()) : blob();
    if (bytes.size() < smallest_external) return;
    const std::filesystem::path location = folder / concat({"Const_", count++, "_file"});
    or_throw(files.append(path.parent_path() / location, bytes.view()));
    const tensor& full = *const_value(op);
    op.attributes.set("value", tensor{.type = full.type, .dims = full.dims, .ge = full.ge, .rest = full.rest});
    op.attributes.set("location", location.generic_string());
    op.attributes.set("length", to_signed(bytes.size()));
  });
  return target;
}

}  // namespace detail

GRAFT_INLINE result<model> load_model(const std::filesystem::path& path, om_contents contents) {
  const result<blob> file = map_file(path);
  if (!file) return file.error();
  const std::string extension = extension_of(path);
  const std::shared_ptr<const tensor_source> source = folder_source::beside(path);
  if (extension != ".onnx" && extension != ".air" && extension != ".om" && extension != ".json")
    return failure(error_kind::file,
                   {"cannot read ", quote(path.string()), ": expected a name ending in .onnx, .air, .om or .json"});
  if (file->view().starts_with("version https://git-lfs"))
    return failure(error_kind::file, {quote(path.string()), " is a Git LFS pointer, not the model itself"});
  result<model> out = extension == ".onnx"  ? read_onnx(*file, source)
                      : extension == ".air" ? read_air(*file, source)
                      : extension == ".om"  ? read_om(*file, contents)
                                            : read_json(file->view(), source);
  if (!out)
    return failure(error_kind::file,
                   {quote(path.string()), " is not a valid ", extension, " model: ", out.error().message});
  return out;
}

GRAFT_INLINE result<> save_model(const model& source, const std::filesystem::path& path, const save_options& options) {
  const std::string extension = extension_of(path);
  if (extension != ".onnx" && extension != ".air" && extension != ".json" && extension != ".dot")
    return failure(error_kind::request,
                   {"cannot write ", quote(path.string()), ": expected a name ending in .onnx, .air, .json or .dot"});
  return catch_faults<void>([&] {
    staged_files files;
    const std::optional<model> moved = extension == ".dot"   ? std::nullopt
                                       : extension == ".air" ? detail::place_weight_files(source, path, options, files)
                                                             : detail::place_beside(source, path, options, files);
    const model& placed = moved ? *moved : source;
    or_throw(files.append(path, extension == ".dot" ? write_dot(source, options.shapes)
                                                    : or_throw(extension == ".onnx"  ? write_onnx(placed)
                                                               : extension == ".air" ? write_air(placed)
                                                                                     : write_json(placed))));
    or_throw(files.commit());
  });
}

}  // namespace graft
