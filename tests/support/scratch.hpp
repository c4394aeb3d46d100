#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <graft/formats/file.hpp>

namespace graft::test {
/// A folder that goes away with the test.
class scratch {
 public:
  scratch() {
    std::string name = (std::filesystem::temp_directory_path() / "graft-XXXXXX").native();
    path_ = ::mkdtemp(name.data());
  }
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  void write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
  }
  [[nodiscard]] std::string read(const std::string& name) const { return std::string(map_file(path_ / name)->view()); }

 private:
  std::filesystem::path path_;
};

/// The bytes that pairs of hex digits spell; spaces are ignored.
[[nodiscard]] inline std::string from_hex(std::string digits) {
  std::erase(digits, ' ');
  std::string out;
  for (std::size_t k = 0; k < digits.size(); k += 2)
    out += static_cast<char>(std::stoi(digits.substr(k, 2), nullptr, 16));
  return out;
}
}  // namespace graft::test
