#pragma once

#include <graft/formats/detail/model_def.hpp>
#include <graft/formats/detail/onnx_fields.hpp>
#include <graft/formats/model_file.hpp>

namespace graft {

GRAFT_INLINE std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

namespace detail {

inline constexpr std::size_t smallest_external = 1024;

/// Writes a model and its data files.
class model_saver {
 public:
  model_saver(const std::filesystem::path& path, const save_options& options, const source_files& spared)
      : path_(path), options_(options), guard_(spared, path), files_(guard_.most_permissions(), options.monitor) {}

  /// Throws an `error`.
  void save(const model& source) {
    or_throw(guard_.check_output());
    append(path_, or_throw(contents(source)));
    or_throw(files_.commit());
  }

  void save_sharing(std::span<const model> sources, std::span<const std::filesystem::path> paths) {
    const std::vector<model> placed = moved_beside(sources, weight_spill::large);
    for (std::size_t k = 0; k < placed.size(); ++k) append(paths[k], or_throw(write_onnx_parts(placed[k])));
    or_throw(files_.commit());
  }

 private:
  /// Which of the weights that lie inside a model go to its data file.
  enum class weight_spill : std::uint8_t { none, large };

  void append(const std::filesystem::path& file, std::span<const blob> parts) {
    for (const blob& part : parts) {
      or_throw(files_.append(file, part.view()));
      os::release_pages(part);
    }
  }

  result<std::vector<blob>> contents(const model& source) {
    const std::string extension = extension_of(path_);
    if (extension == ".dot")
      return std::vector{blob(write_dot(source, options_.shapes,
                                        options_.draws_all ? dot_detail::all : dot_detail::data_flow, options_.nests))};
    const std::optional<model> moved = extension == ".air" ? place_weight_files(source) : place_beside(source);
    const model& placed = moved ? *moved : source;
    if (extension == ".onnx") return write_onnx_parts(placed);
    if (extension == ".air") return write_air_parts(placed);
    return std::vector{blob(or_throw(write_json(placed)))};
  }

  [[nodiscard]] static bool holds(const std::filesystem::path& file, std::span<const blob> parts) {
    std::error_code ignored;  // readers refuse to follow a link
    const result<blob> old = std::filesystem::is_symlink(file, ignored) ? error{} : map_file(file);
    std::size_t end = 0;
    const auto is_next = [&](const blob& part) {
      return old->view().substr(std::exchange(end, end + part.size())).starts_with(part.view());
    };
    return old && std::ranges::all_of(parts, is_next) && end == old->size();
  }

  /// Gives the location of a file of these parts: the first of `NAME.data`, `NAME.1.data` and so on that is free, or
  /// that holds them already.
  [[nodiscard]] std::string place_data(const std::filesystem::path& wanted, std::span<const blob> parts) {
    or_throw(guard_.check_output_with_data());
    std::filesystem::path location = wanted;
    std::error_code ignored;  // writing reports it
    const auto file = [&] { return path_.parent_path() / location; };
    const auto is_taken = [&] { return exists(std::filesystem::symlink_status(file(), ignored)); };
    for (std::size_t number = 1; is_taken() && !holds(file(), parts); ++number)
      location = std::filesystem::path(wanted).replace_extension(concat({number, wanted.extension().string()}));
    if (!is_taken()) append(file(), parts);
    if (location != wanted && options_.warnings != nullptr && !std::exchange(has_warned_, true))
      options_.warnings->push_back(
          concat({"the weights are in ", quote(file().string()), ", since ", quote(wanted.generic_string()),
                  " holds others, which some model may need"}));
    return location.generic_string();
  }

  /// Moves to `NAME.data` the weights that do not fit, and the external ones that the new file could not reach. Nothing
  /// if there are none.
  std::optional<model> place_beside(const model& source) {
    const std::string folder = entry_of(path_).parent_path().string();
    std::size_t inline_bytes = 0;
    bool external = false, unreachable = false;
    for_each_tensor(source, [&](const tensor& data) {
      inline_bytes += data.data.size();
      external = external || data.source;
      unreachable = unreachable || (data.source && !data.source->reads_from(folder));
    });
    if (external) or_throw(guard_.check_output_with_data());
    const bool spills = inline_bytes > options_.most_inline_bytes;
    if (!spills && !unreachable) return std::nullopt;
    return std::move(moved_beside({&source, 1}, spills ? weight_spill::large : weight_spill::none)[0]);
  }

  std::vector<model> moved_beside(std::span<const model> sources, weight_spill spill) {
    constexpr std::size_t alignment = 4096;
    const std::string name = path_.filename().string() + ".data";
    std::size_t end = 0;
    std::map<std::string_view, std::size_t> offsets;  // equal tensors share their bytes
    std::vector<blob> parts;
    std::vector<std::pair<std::size_t, std::size_t>> places;
    const auto moves = [&](const tensor& data) {
      return data.source || (spill == weight_spill::large && data.data.size() >= smallest_external);
    };
    const auto add = [&](const tensor& data) {
      if (!moves(data)) return;
      const blob bytes = or_throw(data.bytes());
      const std::size_t gap = bytes.size() >= alignment ? (alignment - end % alignment) % alignment : 0;
      const auto [offset, is_new] = offsets.try_emplace(bytes.view(), end + gap);
      places.emplace_back(offset->second, bytes.size());
      if (!is_new) return;
      parts.insert(parts.end(), {blob(std::string(gap, '\0')), bytes});
      end += gap + bytes.size();
    };
    for (const model& source : sources) for_each_tensor(source, add);
    const std::string location = parts.empty() ? name : place_data(path_of(name), parts);
    auto place = places.begin();
    const auto refer = [&](tensor& data) {
      if (!moves(data)) return;
      std::erase_if(data.external, [](const auto& entry) {
        return entry.first == "location" || entry.first == "offset" || entry.first == "length" ||
               entry.first == "checksum";
      });
      const auto [offset, length] = *place++;
      data.external.insert(
          data.external.begin(),
          {{"location", location}, {"offset", std::to_string(offset)}, {"length", std::to_string(length)}});
      if (data.storage == tensor_storage::typed) data.rest = without_typed_elements(data);
      data.storage = tensor_storage::external;
      data.data = {};
    };
    std::vector<model> out(sources.begin(), sources.end());
    for (model& target : out) edit_tensors(target, refer);
    return out;
  }

  [[nodiscard]] static residue without_typed_elements(const tensor& data) {
    const blob fields(nullptr, data.rest);
    residue out;
    for (wire_reader in(fields); in.next();)
      if (const std::string_view field = in.skip(); in.field() != onnx_proto::typed_field(data.type)) out += field;
    return out;
  }

  /// GE's way: one file for each Const, under `air_weight/NAME/`.
  std::optional<model> place_weight_files(const model& source) {
    if (source.dialect != dialect::ge) return std::nullopt;
    std::size_t total = 0;
    for_each_tensor(source, [&](const tensor& data) { total += or_throw(data.bytes()).size(); });
    if (total <= options_.most_inline_bytes) return std::nullopt;

    model target = source;
    const std::filesystem::path folder = "air_weight" / path_.filename();
    std::error_code ignored;  // writing the first file reports it
    std::filesystem::create_directories(path_.parent_path() / folder, ignored);
    std::size_t count = 0;
    for_each_ge_node(target, [&](node& op) {
      const blob bytes = const_value(op) != nullptr ? or_throw(const_value(op)->bytes()) : blob();
      if (bytes.size() < smallest_external) return;
      const std::string location = place_data(folder / concat({"Const_", count++, "_file"}), std::span(&bytes, 1));
      const tensor& full = *const_value(op);
      op.attributes.set("value", tensor{.type = full.type, .dims = full.dims, .ge = full.ge, .rest = full.rest});
      op.attributes.set("location", location);
      op.attributes.set("length", to_signed(bytes.size()));
    });
    return target;
  }

  const std::filesystem::path& path_;
  const save_options& options_;
  source_guard guard_;
  staged_files files_;
  bool has_warned_ = false;
};

}  // namespace detail

GRAFT_INLINE result<model> load_model(const std::filesystem::path& path, om_contents contents) {
  const result<blob> file = map_file(path);
  if (!file) return file.error();
  const std::string extension = extension_of(path);
  const std::shared_ptr<const tensor_source> source = folder_source::beside(path);
  const bool is_onnx_text =
      extension == ".pbtxt" || extension == ".textproto" || extension == ".txtpb" || extension == ".prototxt";
  if (file->view().starts_with("version https://git-lfs"))
    return failure(error_kind::file, {quote(path.string()), " is a Git LFS pointer, not the model itself"});
  result<model> out = extension == ".json"  ? read_json(file->view(), source)
                      : extension == ".air" ? read_air(*file, source)
                      : extension == ".om"  ? read_om(*file, contents)
                      : extension == ".txt" ? read_ge_text(file->view(), source)
                      : is_onnx_text        ? read_onnx_text(file->view(), source)
                                            : read_onnx(*file, source);
  if (!out && !is_onnx_text &&
      std::ranges::count(std::array<std::string_view, 5>{".onnx", ".air", ".om", ".json", ".txt"}, extension) == 0)
    return failure(
        error_kind::file,
        {quote(path.string()),
         " is no ONNX model, and its name does not end in .air, .om, .json, .txt or .pbtxt: ", out.error().message});
  if (!out)
    return failure(error_kind::file,
                   {quote(path.string()), " is not a valid ", extension, " model: ", out.error().message,
                    extension == ".txt" ? "; a .txt file is read as GE's, and a .pbtxt file as ONNX" : ""});
  return out;
}

GRAFT_INLINE result<> save_model(const model& source, const std::filesystem::path& path, const save_options& options) {
  const std::string extension = extension_of(path);
  if (extension != ".onnx" && extension != ".air" && extension != ".json" && extension != ".dot")
    return failure(error_kind::request,
                   {"cannot write ", quote(path.string()), ": expected a name ending in .onnx, .air, .json or .dot"});
  source_files spared = files_of(source);
  spared.data.insert(options.spared.data.begin(), options.spared.data.end());
  if (!options.spared.model.empty()) spared.model = options.spared.model;
  return detail::catch_faults<void>([&] { detail::model_saver(path, options, spared).save(source); });
}

GRAFT_INLINE result<> save_with_shared_weights(std::span<const model> sources,
                                               std::span<const std::filesystem::path> paths,
                                               const std::filesystem::path& stem, const save_options& options) {
  source_files spared = options.spared;
  for (const model& source : sources) spared.data.merge(files_of(source).data);
  for (const std::filesystem::path& path : paths) {
    if (extension_of(path) != ".onnx")
      return failure(error_kind::request,
                     {"cannot write ", quote(path.string()), ": only .onnx files share their weights"});
    if (result<> allowed = detail::source_guard(spared, path).check_output(); !allowed) return allowed;
  }
  return detail::catch_faults<void>([&] { detail::model_saver(stem, options, spared).save_sharing(sources, paths); });
}

}  // namespace graft
