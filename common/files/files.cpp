#include "common/files/files.h"

#include <unistd.h>
#ifdef WARPWISE_HAS_ZLIB
#include <zlib.h>
#endif

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>

#include "common/support/descriptors.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent) ||
         fs::weakly_canonical(fs::absolute(a)) == fs::weakly_canonical(fs::absolute(b));
}

// No program here writes such a file, so naming one is a slip.
bool holds_code_or_notes(const fs::path& path) {
  static const std::set<std::string> endings = {".cu",   ".cuh", ".c",   ".cc",         ".cpp",
                                                ".h",    ".hpp", ".py",  ".cmake",      ".toml",
                                                ".json", ".md",  ".bak", ".safetensors"};
  if (!fs::exists(path)) return false;
  const fs::path real = fs::canonical(path);
  return endings.count(real.extension()) != 0 || real.filename() == "CMakeLists.txt" ||
         same_file(real, course_file("course"));
}

// The build folder remembers what was last written to each place.
fs::path receipt_for(const fs::path& path) {
  const std::string place = fs::weakly_canonical(fs::absolute(path));
  return fs::path(WARPWISE_RECEIPTS) / std::to_string(std::hash<std::string>()(place));
}

std::string receipt_of(const std::string& bytes) {
  return std::to_string(std::hash<std::string>()(bytes));
}

bool may_replace(const OutputFile& file) {
  if (!fs::exists(file.path) || fs::is_empty(file.path)) return true;
  const std::string found = read_file(file.path);
  return found == file.bytes || read_file(receipt_for(file.path)) == receipt_of(found);
}

void keep_receipt(const OutputFile& file) {
  std::error_code ignored;  // without one, the next run asks for another name
  fs::create_directories(WARPWISE_RECEIPTS, ignored);
  std::ofstream(receipt_for(file.path)) << receipt_of(file.bytes);
}

void write_to(const fs::path& path, const OutputFile& file) {
  if (const std::optional<int> descriptor = descriptor_of(path)) {
    if (write_all(*descriptor, file.bytes)) return;
    throw UserError("cannot write " + file.path + ": " + std::strerror(errno));
  }
  std::ofstream out(path, std::ios::binary);
  out << file.bytes;
  out.close();
  if (!out) throw UserError("cannot write " + file.path + ": " + std::strerror(errno));
}

// A file written beside its place, until all are ready to move there.
class Draft {
 public:
  explicit Draft(const fs::path& place)
      : place_(fs::weakly_canonical(place)), path_(place_.string() + format(".%d.tmp", getpid())) {}
  ~Draft() { unlink(path_.c_str()); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void write(const OutputFile& file) const { write_to(path_, file); }
  void move_into_place() const { fs::rename(path_, place_); }

 private:
  fs::path place_, path_;
};

}  // namespace

#ifdef WARPWISE_HAS_ZLIB
std::string read_bytes(const std::string& path, std::size_t most_bytes) {
  // zlib passes a file that is not gzip through as it is.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw UserError("cannot read " + path + ": " + std::strerror(errno));
  std::string bytes, part(1 << 16, '\0');
  for (int count = 0; (count = gzread(file.get(), part.data(), part.size())) > 0;) {
    bytes.append(part, 0, count);
    if (bytes.size() > most_bytes) {
      throw UserError(path + " is too large: the limit is " + figure(most_bytes) + " bytes");
    }
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw UserError("cannot read " + path + ": " + std::strerror(errno));
  if (status == Z_BUF_ERROR) throw UserError(path + " is truncated: its gzip data ends early");
  if (status != Z_OK) throw UserError(path + " is damaged: its gzip data cannot be unpacked");
  return bytes;
}
#else
std::string read_bytes(const std::string& path, std::size_t /*most_bytes*/) {
  throw UserError("reading " + path + " needs zlib. Install zlib1g-dev, and run cmake -B build");
}
#endif

std::string course_file(const std::string& path) { return WARPWISE_ROOT "/" + path; }

void write_files(const std::vector<OutputFile>& files, const std::vector<std::string>& inputs) {
  std::vector<std::unique_ptr<Draft>> drafts;
  std::vector<const OutputFile*> streams;  // /dev/stdout or a pipe, which must stay what it is
  std::vector<const OutputFile*> replaced;
  std::vector<std::string> taken = inputs;
  for (const OutputFile& file : files) {
    if (file.path.empty()) throw UserError("an output's name is empty");
    if (fs::is_directory(file.path)) throw UserError("cannot write " + file.path + ": a folder");
    if (fs::is_other(file.path) || descriptor_of(file.path)) {
      streams.push_back(&file);
      continue;
    }
    for (const std::string& other : taken) {
      if (!fs::is_other(other) && same_file(file.path, other)) {
        throw UserError("the output " + file.path + " would overwrite " + other +
                        ", which this run also uses. Give it another name");
      }
    }
    if (holds_code_or_notes(file.path)) {
      throw UserError("the output would overwrite " + file.path +
                      ", which holds code, notes, results or weights. Give it another name");
    }
    if (!may_replace(file)) {
      throw UserError("the output would overwrite " + file.path +
                      ", which is not as an earlier run left it. Give it another name, or delete "
                      "that file");
    }
    taken.push_back(file.path);
    replaced.push_back(&file);
    drafts.push_back(std::make_unique<Draft>(file.path));
    drafts.back()->write(file);
  }
  for (const OutputFile* file : streams) write_to(file->path, *file);
  for (const auto& draft : drafts) draft->move_into_place();
  for (const OutputFile* file : replaced) keep_receipt(*file);
}

}  // namespace warpwise
