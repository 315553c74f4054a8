#include "io/result/growing_index.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "io/text/writable.hpp"

namespace surfheat {

namespace fs = std::filesystem;

// The copies are named like `replace_file`'s temporary files, with numbers that are no process's
// own, so that `result_files` knows them after a crash.
GrowingIndex::GrowingIndex(fs::path file, std::string head, std::string tail)
    : file_(std::move(file)),
      spare_(temporary_for(file_, "0")),
      in_transit_(temporary_for(file_, "00")),
      text_(std::move(head)),
      tail_(std::move(tail)) {
  publish();
}

GrowingIndex::~GrowingIndex() {
  std::error_code ignored;
  fs::remove(spare_, ignored);
}

void GrowingIndex::add(std::string_view entry) {
  text_ += entry;
  publish();
}

void GrowingIndex::publish() {
  if (!fs::exists(spare_)) {
    in_spare_ = 0;
  }
  std::ofstream stream(spare_, std::ios::binary | (in_spare_ > 0 ? std::ios::in : std::ios::trunc));
  stream.seekp(static_cast<std::streamoff>(in_spare_));
  stream << std::string_view(text_).substr(in_spare_) << tail_;
  stream.close();
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), file_.string() + ": cannot be written");
  }
  // A new copy could come back empty from a power cut. To sync each entry would cost too much.
  if (in_spare_ == 0) {
    sync_to_disk(spare_);
  }
  // Without hard links the old copy is lost, and the next spare is written whole.
  std::error_code not_kept;
  fs::create_hard_link(file_, in_transit_, not_kept);
  fs::rename(spare_, file_);
  if (!not_kept) {
    fs::rename(in_transit_, spare_);
  }
  in_spare_ = std::exchange(in_file_, text_.size());
}

}  // namespace surfheat
