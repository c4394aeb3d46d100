// The file of weights. A constant is stored in each order in which some nest reads it.
#pragma once

#include <graft/fuse/program.hpp>

namespace host {

/// The file, its parts and the arena are all aligned to this.
inline constexpr std::int64_t alignment = 64;

class weights_file {
 public:
  explicit weights_file(const graft::loop_program& program) : program_(program) {}

  /// The offset of a constant whose dims lie in this order, as `buffer::layout` gives one.
  [[nodiscard]] std::size_t offset_of(graft::buffer_id id, const std::vector<std::size_t>& layout);
  /// The offset of a tensor of fixed dims that only loads constants.
  [[nodiscard]] std::size_t offset_of(const graft::tensor_stage& stage, std::size_t levels);

  [[nodiscard]] const std::string& bytes() const& { return bytes_; }
  [[nodiscard]] std::string bytes() && { return std::move(bytes_); }
  /// An error if the data of some constant could not be read.
  [[nodiscard]] const graft::result<>& verdict() const { return verdict_; }

 private:
  [[nodiscard]] std::size_t append(const graft::result<graft::blob>& data);

  const graft::loop_program& program_;
  std::string bytes_;
  std::map<std::pair<graft::buffer_id, std::vector<std::size_t>>, std::size_t> offsets_;
  std::multimap<std::size_t, std::size_t> by_hash_;
  graft::result<> verdict_;
};

}  // namespace host
