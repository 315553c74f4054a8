// The only file that knows MPI. It is a module of its own, so that the program starts without it.

#include <mpi.h>

#include "api/sweep/ranks.hpp"

namespace surfheat {
namespace {

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node_);
    MPI_Comm_rank(node_, &local_rank_);
    MPI_Comm_size(node_, &local_size_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  ~MpiRanks() override {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_free(&node_);
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int local_rank() const override { return local_rank_; }

  std::vector<std::string> gather_on_node(const std::string& bytes) override {
    const int count = static_cast<int>(bytes.size());
    std::string all(bytes.size() * local_size_, '\0');
    MPI_Allgather(bytes.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, node_);
    std::vector<std::string> parts(local_size_);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = all.substr(i * bytes.size(), bytes.size());
    }
    return parts;
  }

  void send(int receiver, const std::string& bytes) override {
    MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, receiver, 0, MPI_COMM_WORLD);
  }

  std::optional<Message> poll() override {
    int has_message = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, &status);
    if (has_message == 0) {
      return std::nullopt;
    }
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    Message message{status.MPI_SOURCE, std::string(count, '\0')};
    MPI_Recv(message.bytes.data(), count, MPI_BYTE, message.sender, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return message;
  }

  void abort() override { MPI_Abort(MPI_COMM_WORLD, 1); }

 private:
  MPI_Comm node_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
};

}  // namespace

Ranks* surfheat_join_ranks() {
  int level = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
  if (level < MPI_THREAD_SERIALIZED) {
    MPI_Finalize();
    return nullptr;
  }
  return new MpiRanks;
}

}  // namespace surfheat
