#pragma once

#include <charconv>
#include <graft/formats/external.hpp>

namespace graft {

GRAFT_INLINE std::shared_ptr<const folder_source> folder_source::beside(const std::filesystem::path& path) {
  const std::filesystem::path entry = detail::entry_of(path);
  const auto out = std::make_shared<folder_source>(entry.parent_path());
  out->model_ = entry;
  std::error_code ignored;
  const std::filesystem::path home = std::filesystem::weakly_canonical(entry, ignored).parent_path();
  if (home != out->folder_ && home.filename() == "blobs") out->blobs_ = home;
  return out;
}

namespace detail {
[[nodiscard]] inline std::string_view location_of(const tensor& data) {
  std::string_view location;
  for (const auto& [key, text] : data.external)
    if (key == "location") location = text;
  return location;
}

[[nodiscard]] inline bool lies_inside(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const std::filesystem::path inner = path.lexically_relative(folder);
  return !inner.empty() && *inner.begin() != "..";
}
}  // namespace detail

GRAFT_INLINE std::string folder_source::data_file(const tensor& wanted) const {
  return (folder_ / detail::path_of(detail::location_of(wanted))).string();
}

GRAFT_INLINE result<blob> folder_source::load(const tensor& wanted) const {
  const std::string_view location = detail::location_of(wanted);
  std::optional<std::size_t> offset, length;
  for (const auto& [key, text] : wanted.external) {
    if (key != "offset" && key != "length") continue;
    const auto parsed =
        std::from_chars(text.data(), text.data() + text.size(), (key == "offset" ? offset : length).emplace());
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size())
      return failure(error_kind::file, {"expected a number as the ", key, " of external data, found ", quote(text)});
  }
  // onnxruntime takes a length of 0, like a missing one, from the shape.
  if (const std::optional<std::int64_t> size = wanted.byte_size(); size && length.value_or(0) == 0)
    length = to_index(*size);
  const result<blob> file = open(location);
  if (!file) return file.error();
  if (offset > file->size() || length > file->size() - offset.value_or(0))
    return failure(error_kind::file, {"external data runs past the end of ", quote(location)});
  return file->share(file->view().substr(offset.value_or(0), length.value_or(std::string_view::npos)));
}

GRAFT_INLINE result<blob> folder_source::open(std::string_view location) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = files_.find(location); known != files_.end()) return known->second;
  std::error_code code;
  const std::filesystem::path named = folder_ / detail::path_of(location),
                              path = std::filesystem::weakly_canonical(named, code);
  const bool is_blob =
      !blobs_.empty() && path.parent_path() == blobs_ && detail::lies_inside(detail::entry_of(named), folder_);
  if (code || !(is_blob || detail::lies_inside(path, folder_)) || location.find('\0') != std::string_view::npos)
    return failure(error_kind::file, {"external data ", quote(location), " is outside the model's folder"});
  result<blob> file = map_file(path);
  if (file) files_.emplace(location, *file);
  return file;
}

}  // namespace graft
