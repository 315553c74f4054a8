#pragma once

// The library changes its structures in place and in no set order, so a kill or a full disk can
// ruin a file that it is adding to. The classes here add to a file that the library has laid out
// and closed, by the HDF5 File Format Specification, in its oldest forms.

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/hdf5/raw_file.hpp"

namespace surfheat::hdf5 {

/// Adds to a file so that it is whole after every single write. First all that is new goes where no
/// reader looks, which is the only step that needs disk space. Then `commit` links it in, by small
/// writes that a kill cannot tear. A power cut may keep any of these and lose the others, but what
/// was synced can still be found. Everything here throws Error.
///
/// It starts with a replay: the same calls as once give the same addresses, which brings their
/// callers to the state that they had.
class Appender : public RawFile {
 public:
  /// A dry replay changes nothing. One that mends writes what it does not find in the file.
  enum class Mode : std::uint8_t { dry, mending, live };

  Appender(const std::filesystem::path& file, Mode mode);
  /// Gives back the space of what was never committed.
  ~Appender();
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;

  /// Of all that is allocated.
  Address end() const { return end_; }

  /// Goes back to when the file ended at `end`.
  void start_replay(Address end);
  /// Ends a replay that mends: the file forgets whatever was not replayed. A reader learns only on
  /// opening where a file ends, and refuses any address beyond that. So the file states
  /// `planned_end` from now on, and has a hole up to there.
  void go_live(Address planned_end);

  /// New space at the end.
  Address allocate(std::int64_t size);
  /// Writes at once, and for good, to bytes that mean nothing yet.
  void put(Address address, std::string_view bytes);
  /// Allocates and writes a structure within one page, so that it can be amended.
  Address add_node(std::string bytes);
  /// Notes a change within one page. Changes are made in the order of their last mention, and each
  /// must leave the file whole. A node has its count of entries in its first eight bytes.
  void amend(Address address, std::string bytes);
  /// The change to this node leads to a new copy of old entries, which must reach the disk first.
  void note_move(Address node);
  void commit();

 private:
  void write(Address address, std::string_view bytes) const;
  void mend(Address address, std::string_view bytes) const;
  /// To `end_`, at least.
  void lengthen() const;
  void sync() const;

  Mode mode_;
  Address end_ = 0;
  Address committed_end_ = 0;
  Address reserved_end_ = 0;
  std::vector<std::pair<Address, std::string>> changes_;
  std::set<Address> moves_;
  /// While mending: the last state of all that can be amended.
  std::map<Address, std::string> replayed_;
};

}  // namespace surfheat::hdf5
