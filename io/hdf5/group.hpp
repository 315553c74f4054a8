#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/dataset.hpp"
#include "io/hdf5/object.hpp"

namespace surfheat::hdf5 {

/// A folder in a file. A dataset with one column is stored with one dimension.
class Group : public Object {
 public:
  using Object::Object;

  bool has(const std::string& name) const;
  /// In the order of creation where the file records it, or else by name.
  std::vector<std::string> names() const;

  Group group(const std::string& name) const;
  Dataset dataset(const std::string& name) const;

  /// `text` as the name of a new member: HDF5 cannot take "", "." or a slash, or a name twice.
  std::string free_name(const std::string& text) const;

  Group add_group(const std::string& name) const;
  /// In HDF5's oldest form, for a ViewGroup to fill.
  Group add_plain_group(const std::string& name) const;
  Dataset add_dataset(const std::string& name, ScalarType type, std::int64_t rows,
                      std::int64_t columns = 1) const;
  /// Starts without rows, for a GrowingArray to fill, `chunk_rows` at a time.
  Dataset add_growing_dataset(const std::string& name, ScalarType type, std::int64_t chunk_rows,
                              std::int64_t columns = 1) const;
  Dataset add_text(const std::string& name, const std::vector<std::string>& strings) const;

  /// A second name for a dataset.
  void add_link(const std::string& name, const Dataset& target) const;

 private:
  void require(const std::string& name) const;
};

}  // namespace surfheat::hdf5
