#pragma once

#include <optional>
#include <string>
#include <vector>

namespace surfheat {

/// The processes that a launcher started together. Any thread may call it, but one at a time. A
/// failure to communicate ends them all. Destroying it waits for the others to do so.
class Ranks {
 public:
  struct Message {
    int sender = 0;
    std::string bytes;
  };

  virtual ~Ranks() = default;

  /// From 0.
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Among the ranks on this node.
  virtual int local_rank() const = 0;

  /// Every rank calls it, with as many bytes. Returns those of each rank on this node, in order.
  virtual std::vector<std::string> gather_on_node(const std::string& bytes) = 0;

  virtual void send(int receiver, const std::string& bytes) = 0;
  /// It does not wait.
  virtual std::optional<Message> poll() = 0;

  /// Ends every rank at once, as failed.
  virtual void abort() = 0;
};

/// All that the MPI module exports. It starts MPI, and the caller owns the result. Null if MPI
/// cannot be called from more than one thread.
extern "C" Ranks* surfheat_join_ranks();

}  // namespace surfheat
