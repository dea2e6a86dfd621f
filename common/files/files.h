// Reads and writes users' files whole.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace warpwise {

// Something is wrong with a file or an option. The message names the cause.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A file's content, unpacked if it is gzip. More than `most_bytes` are refused.
std::string read_bytes(const std::string& path, std::size_t most_bytes);

// The absolute path of a file of the course.
std::string course_file(const std::string& path);

struct OutputFile {
  std::string path, bytes;
};

// Writes all of the files or none, and never over one of `inputs`, or over any file that is not
// what an earlier call left there.
void write_files(const std::vector<OutputFile>& files, const std::vector<std::string>& inputs);

}  // namespace warpwise
