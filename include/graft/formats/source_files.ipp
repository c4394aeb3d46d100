#pragma once

#include <graft/formats/file.hpp>
#include <graft/formats/source_files.hpp>
#include <graft/ir/tensors.hpp>
#include <graft/support/path.hpp>

namespace graft {

GRAFT_INLINE source_files files_of(const model& source) {
  source_files out;
  for_each_tensor(source, [&](const tensor& data) {
    if (!data.source) return;
    if (out.model.empty()) out.model = detail::path_of(data.source->model_file());
    if (const std::string file = data.source->data_file(data); !file.empty()) out.data.insert(detail::path_of(file));
  });
  return out;
}

namespace detail {

GRAFT_INLINE source_guard::source_guard(const source_files& source, const std::filesystem::path& output)
    : output_(output), in_place_(!source.model.empty() && entry_of(output) == entry_of(source.model)) {
  if (!source.model.empty()) add(source.model, model_);
  for (const std::filesystem::path& file : source.data) add(file, data_);
}

GRAFT_INLINE void source_guard::add(const std::filesystem::path& file, std::set<std::filesystem::path>& entries) {
  using std::filesystem::perms;
  std::error_code code;
  for (const std::filesystem::path& entry : chain_of_links(file)) entries.insert(entry);
  const perms own = std::filesystem::status(file, code).permissions();
  if ((own & perms::group_read) == perms::none) permissions_ &= ~perms::group_all;
  if ((own & perms::others_read) == perms::none) permissions_ &= ~perms::others_all;
}

GRAFT_INLINE result<> source_guard::check_output() const {
  const std::filesystem::path real = chain_of_links(output_).back();
  const auto refusal = [&](const char* why) {
    return failure(error_kind::request, {"cannot write ", quote(output_.string()), ": ", why});
  };
  if (data_.contains(real)) return refusal("it holds the weights of the source");
  // Data is found beside the name that a model is opened by, so the source's other names would lose theirs.
  if (model_.contains(real) && (!in_place_ || (model_.size() > 1 && !data_.empty())))
    return refusal("a link makes it the same file as the source");
  return {};
}

GRAFT_INLINE result<> source_guard::check_output_with_data() const {
  if (chain_of_links(output_).back().parent_path() == entry_of(output_).parent_path()) return {};
  return failure(error_kind::request,
                 {"cannot write ", quote(output_.string()),
                  ": it is a link into another folder, and external data can lie beside only one of its names"});
}

}  // namespace detail

}  // namespace graft
