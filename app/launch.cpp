#include "app/launch.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "core/cores.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "kernels/gpu_choice.hpp"

namespace surfheat {
namespace {

struct Launch {
  /// Such as "PMI_SIZE=4".
  std::string evidence;
  int least_size = 0;
};

std::optional<int> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? std::nullopt : parse_whole_text<int>(text);
}

/// Nothing for a launch of one rank, which needs no MPI.
std::optional<Launch> find_launch() {
  // Slurm's comes last: mpirun starts its own daemons as a step, whose size the ranks inherit. A
  // batch script is no step, so its SLURM_NTASKS says nothing.
  for (const char* variable :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::optional<int> size = number_in(variable)) {
      return *size > 1 ? std::optional(Launch{fmt::format("{}={}", variable, *size), *size})
                       : std::nullopt;
    }
  }
  if (const std::optional<int> rank = number_in("PMIX_RANK")) {
    return Launch{fmt::format("PMIX_RANK={}", *rank), *rank + 1};
  }
  return std::nullopt;
}

/// Among the ranks of this node, if the launcher tells. Slurm's comes last, as above.
std::optional<int> announced_local_rank() {
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                               "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (const std::optional<int> rank = number_in(variable); rank >= 0) {
      return rank;
    }
  }
  return std::nullopt;
}

/// Beside the program in a build folder, or where cmake/install.cmake puts it.
std::filesystem::path find_mpi_module() {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const std::filesystem::path& place : {folder, folder.parent_path() / "lib/surfheat"}) {
    if (std::filesystem::exists(place / "surfheat-mpi.so")) {
      return place / "surfheat-mpi.so";
    }
  }
  throw std::runtime_error(
      fmt::format("this surfheat has no MPI: there is no surfheat-mpi.so in {}, or in "
                  "../lib/surfheat from there",
                  folder.string()));
}

/// Throws std::runtime_error, with the cause.
std::unique_ptr<Ranks> start_mpi() {
  const std::filesystem::path module = find_mpi_module();
  // Global, because Open MPI's own plug-ins look for its symbols. It is never unloaded.
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "surfheat_join_ranks");
  if (entry == nullptr) {
    throw std::runtime_error(fmt::format("MPI cannot be loaded: {}", dlerror()));
  }
  std::unique_ptr<Ranks> ranks(reinterpret_cast<decltype(&surfheat_join_ranks)>(entry)());
  if (!ranks) {
    throw std::runtime_error("this MPI does not offer MPI_THREAD_SERIALIZED");
  }
  return ranks;
}

}  // namespace

std::unique_ptr<Ranks> join_launch() {
  const std::optional<Launch> launch = find_launch();
  if (!launch) {
    return nullptr;
  }
  // A CUDA-aware MPI starts CUDA as it starts itself, and the choice of GPU is then fixed.
  const std::optional<int> local_rank = announced_local_rank();
  if (local_rank) {
    keep_one_gpu(*local_rank);
  }
  std::string cause;
  try {
    std::unique_ptr<Ranks> ranks = start_mpi();
    if (!local_rank) {
      keep_one_gpu(ranks->local_rank());
    }
    if (ranks->size() >= launch->least_size) {
      return ranks->size() > 1 ? std::move(ranks) : nullptr;
    }
    cause = fmt::format(
        "MPI sees only {}: use the launcher of the MPI that surfheat was built with, or "
        "srun --mpi=pmix",
        ranks->size());
  } catch (const std::runtime_error& failure) {
    cause = failure.what();
  }
  if (launch->least_size == 1) {
    return nullptr;
  }
  throw BadInput(fmt::format(
      "this is one of several ranks ({}), but {}. Each would run every case into the same folder. "
      "A single process needs no launcher",
      launch->evidence, cause));
}

int share_of_cores(Ranks& ranks) {
  return deal_cores(ranks.gather_on_node(affinity_mask()), cpu_quota()).at(ranks.local_rank());
}

}  // namespace surfheat
