#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "executor/executor.hpp"
#include "executor/staging.hpp"
#include "executor/starter.hpp"

namespace tandem {

/// Runs programs through one shell on a device or cluster node, reached when it is first needed.
///
/// A launch costs one round trip: a removal waits for the next launch, and a removed file that was fetched
/// before comes back with it. After a lost connection it connects again, a few times at most, stages again
/// and repeats the launch that was cut off.
class RemoteExecutor : public Executor {
 public:
  /// Throws UsageError for a bad URL.
  explicit RemoteExecutor(const Job& job);
  RemoteExecutor(const RemoteExecutor&) = delete;
  RemoteExecutor& operator=(const RemoteExecutor&) = delete;
  ~RemoteExecutor() override;

  Side stage(const Side& side, std::span<const fs::path> data) override;
  fs::path scratch() override;
  Output run(const Launch& launch) override;
  std::optional<int> quiet_core() override { return free_core_; }
  std::optional<fs::path> fetch(const fs::path& file) override;
  std::optional<std::uintmax_t> file_size(const fs::path& file) override;
  void remove(const fs::path& file) override;
  void fetch_folder(const fs::path& folder, const fs::path& destination) override;
  void remove_folder(const fs::path& folder) override;
  std::vector<std::string> notes() const override;

 private:
  bool connected() const { return session_ && session_->is_open(); }
  void connect();

  /// For work that is safe to repeat on a new connection.
  template <class Work>
  auto with_retries(const Work& work);

  /// For looking at what earlier runs left, which does not outlive their connection.
  Reply inspect(const std::string& script, std::string_view action);

  void keep_files(const Reply& reply, const std::vector<fs::path>& files);
  void blame_device(const Launch& launch, const Output& output, const Reply& reply) const;

  DeviceUrl url_;
  std::string purpose_;
  std::vector<std::string> compiler_;
  std::string scratch_name_ = random_name();

  std::unique_ptr<DeviceSession> session_;
  std::unique_ptr<Starter> starter_;
  std::vector<Staging> staged_;
  std::optional<int> free_core_;

  int losses_ = 0;
  bool has_run_ = false;
  bool lost_files_ = false;
  std::string final_fault_;  ///< Once set, the device is given up.

  std::set<fs::path> to_remove_;
  std::set<fs::path> ever_fetched_;
  std::map<fs::path, std::optional<fs::path>> known_files_;  ///< Since the last run: a copy, or its absence.
  TemporaryDirectory copies_;
};

}  // namespace tandem
