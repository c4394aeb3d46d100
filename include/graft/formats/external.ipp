#pragma once

#include <charconv>
#include <graft/formats/external.hpp>

namespace graft {

GRAFT_INLINE std::shared_ptr<const folder_source> folder_source::beside(const std::filesystem::path& path) {
  std::error_code ignored;  // a folder that cannot be resolved holds no file either
  return std::make_shared<const folder_source>(
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored).parent_path(), ignored));
}

GRAFT_INLINE result<blob> folder_source::load(const tensor& wanted) const {
  std::string_view location;
  std::optional<std::size_t> offset, length;
  for (const auto& [key, text] : wanted.external) {
    if (key == "location") location = text;
    if (key != "offset" && key != "length") continue;
    const auto parsed =
        std::from_chars(text.data(), text.data() + text.size(), (key == "offset" ? offset : length).emplace());
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size())
      return failure(error_kind::file, {"expected a number as the ", key, " of external data, found ", quote(text)});
  }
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
  const std::filesystem::path path = std::filesystem::weakly_canonical(folder_ / location, code);
  const std::filesystem::path inner = path.lexically_relative(folder_);
  if (code || inner.empty() || *inner.begin() == ".." || location.find('\0') != std::string_view::npos)
    return failure(error_kind::file, {"external data ", quote(location), " is outside the model's folder"});
  result<blob> file = map_file(path);
  if (file) files_.emplace(location, *file);
  return file;
}

}  // namespace graft
