#pragma once

// The library changes its structures in place and in no set order, so a kill or a full disk can
// ruin a file that it is adding to. The classes here add to a file that the library has laid out
// and closed, by the HDF5 File Format Specification, in its oldest forms.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace surfheat::hdf5 {

/// Of a byte in the file.
using Address = std::int64_t;
inline constexpr Address no_address = -1;

/// The low `size` bytes of `value`, as HDF5 stores its own numbers.
std::string encoded(std::int64_t value, int size = 8);

/// The kinds of message in an object's header.
enum class Message : std::uint8_t {
  dataspace = 1,
  datatype = 3,
  layout = 8,
  attribute = 12,
  continuation = 16,
  symbol_table = 17
};

/// Adds to a file so that it is whole after every single write. First all that is new goes where no
/// reader looks, which is the only step that needs disk space. Then `commit` links it in, by small
/// writes that a kill cannot tear. Everything here throws Error.
class Appender {
 public:
  explicit Appender(const std::filesystem::path& file);
  /// Gives back the space of what was never committed.
  ~Appender();
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;

  std::int64_t number_at(Address address, int size = 8) const;
  /// Where the first such message of the object's header has its body.
  Address find(Address object, Message message) const;
  /// Where the object's only attribute has its value.
  Address attribute_value(Address object) const;

  /// New space at the end, which must then be `put` in full.
  Address allocate(std::int64_t size);
  /// The same within one page, so that it can be amended.
  Address allocate_in_page(std::int64_t size);
  /// Writes at once, to bytes that mean nothing yet.
  void put(Address address, std::string_view bytes);
  /// Notes a change within one page. Changes are made in the order of their last mention, and each
  /// must leave the file whole.
  void amend(Address address, std::string bytes);
  void commit();

  /// Goes back to when the file ended at `end`. The same calls as then will give the same
  /// addresses, and write nothing, which brings their callers to the state that they had.
  void start_replay(Address end);
  bool is_behind() const { return end_ < committed_end_; }
  bool has_caught_up() const { return end_ == committed_end_; }
  /// Makes the changes of the last commit once more, in case that was cut short.
  void end_replay();

 private:
  using Changes = std::vector<std::pair<Address, std::string>>;

  void write(Address address, std::string_view bytes) const;

  int descriptor_;
  Address end_ = 0;
  Address committed_end_ = 0;
  bool has_uncommitted_data_ = false;
  Changes changes_;
  bool is_replaying_ = false;
  Changes last_replayed_;
};

}  // namespace surfheat::hdf5
