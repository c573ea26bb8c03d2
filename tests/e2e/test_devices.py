"""`tandem compare --device`: staging, and faults that must not be taken for a failed benchmark."""

import os
import signal
import subprocess

import pytest

from device_servers import new_key, slurm, start_adbd, with_only_a_shell
from driver import TANDEM, environment, line, load, run, script, tandem
from namespace import require, wait_until
from project import score_program

pytest_plugins = ["device_servers"]

SCORE = ["--harness", "regex", "--score", "score=score ([0-9]+)", "--rounds", "6"]

# On the device: the process that serves this connection, above the helper and the shell.
SSHD = "$(ps -o ppid= -p $(ps -o ppid= -p $PPID))"


class Comparer:
    """Compares two shell scripts, which exist only on this machine, on a device."""

    def __init__(self, folder, device):
        self.folder, self.device = folder, device
        self.url, self.env = device.url, dict(device.env)
        self.write(old="echo score 100", new="echo score 100")

    def write(self, **bodies):
        for name, body in bodies.items():
            script(self.folder / name, f"#!/bin/sh\n{body}\n")

    def tap_ssh(self, *options):
        """Records every connection, and all that is sent."""
        ssh = f"{self.device.env['TANDEM_SSH']} {line(*options)}"
        self.env["TANDEM_SSH"] = str(script(self.folder / "tap", f"""#!/bin/bash
            echo >>{self.folder}/connections
            exec {ssh} "$@" < <(tee -a {self.folder}/sent)"""))

    def connections(self):
        return (self.folder / "connections").stat().st_size

    def arguments(self, *options):
        return ["compare", "--device", self.url, "--json", "out.json", *SCORE, *options, "./old", "./new"]

    def compare(self, *options, status=0):
        tandem(*self.arguments(*options), cwd=self.folder, env=self.env, status=status)
        return load(self.folder / "out.json")

    def start(self):
        return subprocess.Popen([TANDEM, *self.arguments()], cwd=self.folder, env=environment(**self.env),
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def fault(self, *options):
        """The message of a comparison that must fail without a verdict."""
        return message_of(self.compare(*options, status=3))


def message_of(results):
    gates = [row for row in results["comparisons"] if row["gated"]]
    assert [row["verdict"] for row in gates] == ["error"]
    return gates[0]["failure"]["message"]


def notes_of(results):
    return "\n".join(results["benchmarks"][0]["notes"])


def score_of(results):
    return next(row for row in results["comparisons"] if row["gated"])


def on_run(number, counter, action):
    """Shell commands that act at the given run of a script only."""
    return f"echo >>{counter}; if [ $(wc -l <{counter}) = {number} ]; then {action}; fi"


@pytest.fixture
def over_ssh(tmp_path, ssh_device):
    return Comparer(tmp_path, ssh_device)


@pytest.fixture
def on_slurm(tmp_path, slurm_device):
    return Comparer(tmp_path, slurm_device)


@pytest.fixture
def small_disk(over_ssh):
    over_ssh.url = over_ssh.device.address + "/run/small"
    over_ssh.env["TANDEM_DEVICE_CC"] = "none"
    yield over_ssh
    over_ssh.device.inside.sh("rm -rf /run/small/*")


def test_one_connection_carries_a_comparison_and_files_are_sent_once(over_ssh, tmp_path):
    over_ssh.url = "ssh://root@127.0.0.1:2222"
    over_ssh.tap_ssh()
    (tmp_path / "input").write_text("score 100\nINPUT-CONTENT\n", encoding="utf-8")
    over_ssh.write(old="cat input # OLD-CONTENT", new="echo score 150 # NEW-CONTENT")
    assert score_of(over_ssh.compare("--data", "input", status=1))["change"] == pytest.approx(0.5)
    assert over_ssh.connections() == 1

    over_ssh.write(new="echo score 100 # NEW-CONTENT")
    assert score_of(over_ssh.compare("--data", "input"))["change"] == 0
    sent = (tmp_path / "sent").read_bytes()
    assert [sent.count(name + b"-CONTENT") for name in (b"INPUT", b"OLD", b"NEW")] == [1, 1, 2]
    assert over_ssh.device.inside.sh("ls /run/home/.cache/tandem/runs") == ""


def test_a_program_that_changes_its_input_does_not_change_the_next_comparisons(over_ssh, tmp_path):
    (tmp_path / "input").write_text("score 70\n", encoding="utf-8")
    over_ssh.write(old="echo score 9 >input; cat input", new="cat input")
    over_ssh.compare("--data", "input", status=None)
    over_ssh.write(old="cat input")
    assert score_of(over_ssh.compare("--data", "input"))["old_value"] == 70


def test_files_that_a_power_cut_emptied_are_sent_again(over_ssh):
    over_ssh.url += "/power-cut"
    over_ssh.compare()
    over_ssh.device.inside.sh("find /run/device/power-cut -type f -exec truncate -s 0 {} +")
    assert score_of(over_ssh.compare())["new_value"] == 100


def test_only_paths_of_staged_files_are_redirected(over_ssh, tmp_path):
    (tmp_path / "input").write_text("score 70\n", encoding="utf-8")
    body = f'[ "$2" = {tmp_path}/input2 ] && cat "${{1#--in=}}"'
    over_ssh.write(old=body, new=body)
    arguments = line(f"--in={tmp_path}/input", tmp_path / "input2")
    assert score_of(over_ssh.compare("--data", "input", "--args", arguments))["new_value"] == 70


@pytest.mark.parametrize("compiler", ["cc", "none"])
def test_steps_input_and_exit_statuses_apply_on_the_device(over_ssh, tmp_path, compiler):
    over_ssh.env["TANDEM_DEVICE_CC"] = compiler
    (tmp_path / "in put").write_text("7\n", encoding="utf-8")
    body = "read given; mkdir once && echo score $((given + $(cat made))) && exit 4"
    over_ssh.write(old=body, new=body)
    row = score_of(over_ssh.compare("--setup", "echo 100 >made", "--cleanup", "rmdir once", "--input", "in put",
                                    "--exit-status", "4"))
    assert (row["old_value"], row["new_value"]) == (107, 107) and not (tmp_path / "made").exists()


def test_a_launchers_file_is_staged(over_ssh, tmp_path):
    tandem("compare", "--device", over_ssh.url, *SCORE, "--launcher", "sh", "old", "new", cwd=tmp_path,
           env=over_ssh.env)


def test_libraries_that_a_program_finds_by_itself_come_along(over_ssh, tmp_path):
    for side, score in [("old", 100), ("new", 200)]:
        (tmp_path / f"{side}-lib").mkdir()
        run("cc", "-shared", "-fPIC", "-o", f"{side}-lib/libscore.so", "-xc", "-", cwd=tmp_path,
            input=f"int score(void) {{ return {score}; }}")
        run("cc", "-o", side, "-xc", "-", f"-L{side}-lib", "-lscore", f"-Wl,-rpath,$ORIGIN/{side}-lib",
            cwd=tmp_path, input=score_program("score()", "int score(void);"))
    assert score_of(over_ssh.compare(status=1))["change"] == pytest.approx(1)


def test_missing_data_is_a_usage_error(over_ssh, tmp_path):
    done = tandem(*over_ssh.arguments("--data", "absent"), cwd=tmp_path, env=over_ssh.env, status=2)
    assert "absent is missing" in done.stderr


def test_a_slow_link_adds_nothing_to_the_times(over_ssh, tmp_path):
    over_ssh.compare()  # sends the files
    # Only the requests for runs are held up.
    over_ssh.env["TANDEM_SSH"] = str(script(tmp_path / "slow", f"""#!/bin/bash
        while IFS= read -r request; do
          case $request in *"/helper-"*" -- "*) sleep 1 ;; esac
          printf '%s\\n' "$request"
        done | {over_ssh.device.env['TANDEM_SSH']} "$@" """))
    tandem("compare", "--device", over_ssh.url, "--rounds", 1, "--json", "out.json", "./old", "./new",
           cwd=tmp_path, env=over_ssh.env)
    results = load(tmp_path / "out.json")
    assert 0 < min(score_of(results)["old_value"], score_of(results)["new_value"]) < 1e9


def test_sizes_memory_and_counters_are_the_devices(over_ssh, tmp_path):
    over_ssh.write(old="head -c 1000 /dev/zero >made", new="head -c 3000 /dev/zero >made")
    metrics = ["file-size", "max-rss", "cpu-migrations"]
    tandem("compare", "--device", over_ssh.url, "--rounds", 5, "--report-only", "--file-size", "made",
           "--json", "out.json", *[f"--metric={name}" for name in metrics], "./old", "./new",
           cwd=tmp_path, env=over_ssh.env)
    rows = {row["metric"]: row for row in load(tmp_path / "out.json")["comparisons"]}
    assert (rows["file-size"]["old_value"], rows["file-size"]["new_value"]) == (1000, 3000)
    assert rows["max-rss"]["new_value"] > 100_000
    assert rows["cpu-migrations"]["rounds"] == 5
    assert not (tmp_path / "made").exists()


def test_a_failing_benchmark_is_not_retried(over_ssh):
    over_ssh.tap_ssh()
    over_ssh.write(new="exit 255")
    assert "exited with status 255" in over_ssh.fault()
    assert over_ssh.connections() == 1


def test_a_time_out_is_the_benchmarks_failure(over_ssh):
    over_ssh.write(old="tail -f /dev/null", new="tail -f /dev/null")
    assert "raise TIMEOUT" in over_ssh.fault("--timeout", "0.2")
    assert not over_ssh.device.inside.is_running("tail")


def test_the_wait_for_a_device_is_no_part_of_the_budget(over_ssh, tmp_path):
    over_ssh.env["TANDEM_SSH"] = str(script(tmp_path / "queue", f"""#!/bin/sh
        sleep 11
        exec {over_ssh.env['TANDEM_SSH']} "$@" """))
    assert score_of(over_ssh.compare("--budget", 10))["rounds"] > 0


def test_a_refused_key_is_not_retried(over_ssh, tmp_path):
    new_key(tmp_path / "stranger")
    over_ssh.url = "ssh://127.0.0.1:2222"
    over_ssh.tap_ssh("-F", "none", "-i", tmp_path / "stranger", "-oIdentitiesOnly=yes",
                     "-oIdentityAgent=none",
                     f"-oUserKnownHostsFile={over_ssh.device.inside.shared}/known_hosts")
    assert "refused the key" in over_ssh.fault()
    assert over_ssh.connections() == 1


def test_an_unknown_host_key_is_not_accepted(over_ssh):
    over_ssh.tap_ssh("-oUserKnownHostsFile=/dev/null")
    assert "host key is unknown" in over_ssh.fault()
    assert over_ssh.connections() == 1


def test_a_closed_port_is_tried_three_times(over_ssh):
    over_ssh.url = "ssh://board:2223"
    over_ssh.tap_ssh()
    assert "does not answer" in over_ssh.fault()
    assert over_ssh.connections() == 3


def test_a_missing_client_is_named(tmp_path):
    done = tandem("compare", "--device", "adb://", "true", "true", env={"PATH": tmp_path}, status=3)
    assert "cannot find adb; install it, or set TANDEM_ADB" in done.stdout


@pytest.mark.parametrize("how", ["KILL", "STOP"])
def test_a_run_that_was_cut_off_is_repeated_and_not_counted(over_ssh, how):
    """A stopped server is a link that goes silent, and leaves the first run going."""
    over_ssh.env["TANDEM_DEVICE_TIMEOUT"] = "8"
    cut = on_run(4, f"/run/device/count-{how}", f"echo score 900; kill -{how} {SSHD}; sleep 600")
    over_ssh.write(new=f"{cut}; echo score 100")
    results = over_ssh.compare()
    assert (score_of(results)["interval"], score_of(results)["rounds"]) == ([0, 0], 6)
    assert "was lost once" in notes_of(results)
    wait_until(lambda: not over_ssh.device.inside.is_running("sleep"), "the first run has ended")


def test_a_link_that_keeps_breaking_is_given_up_and_not_blamed_on_the_old_side(over_ssh):
    over_ssh.tap_ssh()
    over_ssh.write(old=f"kill -KILL {SSHD}; sleep 600")
    assert "lost the connection" in over_ssh.fault()
    assert over_ssh.connections() == 3


def test_a_vanished_adb_device_is_no_success(tmp_path, namespace):
    comparer = Comparer(tmp_path, start_adbd(namespace))
    comparer.write(old="echo score 100; sleep 600")
    driver = comparer.start()
    wait_until(lambda: namespace.is_running("sleep"), "the benchmark runs")
    comparer.device.kill_server()
    driver.communicate()
    assert driver.returncode == 3
    assert "the device vanished" in message_of(load(tmp_path / "out.json"))


def test_an_unknown_adb_serial_is_named(tmp_path, adb_device):
    comparer = Comparer(tmp_path, adb_device)
    comparer.url = "adb://absent"
    assert "there is no such device" in comparer.fault()


def test_a_file_too_large_for_the_disk_is_never_run_as_commands(small_disk, tmp_path):
    (tmp_path / "input").write_text("touch /run/device/was-run\n" * 200_000, encoding="utf-8")
    assert "disk is full" in small_disk.fault("--data", "input")
    small_disk.device.inside.sh("test ! -e /run/device/was-run")
    small_disk.compare()


@pytest.mark.parametrize("compiler", ["cc", "none"])
def test_a_run_that_fills_the_disk_is_no_sample(small_disk, compiler):
    small_disk.env["TANDEM_DEVICE_CC"] = compiler
    small_disk.write(old="echo score 100; cat /dev/zero >filler 2>/dev/null; true")
    assert "disk is full" in small_disk.fault()
    assert small_disk.device.inside.sh("ls /run/small/tandem/runs") == ""


def test_earlier_programs_make_room(small_disk):
    for version in "abc":
        small_disk.write(new="echo score 100; exit\n" + version * 1_200_000)
        small_disk.compare()


def test_a_folder_that_forbids_programs_is_named(over_ssh):
    over_ssh.url = over_ssh.device.address + "/run/noexec"
    assert "noexec" in over_ssh.fault()


def test_another_users_folder_is_refused(over_ssh):
    over_ssh.device.inside.sh("install -d -o nobody /run/device/theirs/tandem")
    over_ssh.url += "/theirs"
    assert "belongs to another user" in over_ssh.fault()


FOREIGN = [] if os.uname().machine == "aarch64" else [(["aarch64-linux-gnu-gcc"], "is built for aarch64")]


@pytest.mark.parametrize("helper", ["cc", "none"])
@pytest.mark.parametrize("compiler, said", [*FOREIGN, (["cc", "-Wl,--dynamic-linker=/bin/linker64"], "linker64")])
def test_a_program_for_another_system_is_the_devices_fault(over_ssh, tmp_path, compiler, said, helper):
    over_ssh.env["TANDEM_DEVICE_CC"] = helper
    run(require(compiler[0]), *compiler[1:], "-o", tmp_path / "old", "-xc", "-", input="int main(void) {}")
    message = over_ssh.fault()
    assert "wrong architecture" in message and said in message


def test_a_chosen_compiler_that_fails_is_reported(over_ssh, tmp_path):
    over_ssh.url += "/fresh"
    over_ssh.env["TANDEM_DEVICE_CC"] = "false"
    done = tandem(*over_ssh.arguments(), cwd=tmp_path, env=over_ssh.env, status=2)
    assert "TANDEM_DEVICE_CC, 'false', built no helper" in done.stderr


def test_a_device_with_a_compiler_builds_its_own_helper(over_ssh, tmp_path):
    over_ssh.url += "/self-made"
    for name in ("nsenter", "ssh"):
        (tmp_path / name).symlink_to(require(name))
    over_ssh.env["PATH"] = str(tmp_path)
    assert "the shell of" not in notes_of(over_ssh.compare())


def test_a_coarse_clock_refuses_to_time_a_short_program(over_ssh):
    """Without nanoseconds from date, the clock is /proc/uptime. A harness brings its own."""
    tools = over_ssh.device.inside.shared / "coarse"
    tools.mkdir()
    (tools / "sh").symlink_to(require("dash"))
    script(tools / "date", "#!/bin/sh\necho %N\n")
    env = with_only_a_shell(over_ssh.device, f"{tools}:{os.defpath}")
    done = tandem("compare", "--device", over_ssh.url, "--rounds", 20, "true", "true", env=env, status=3)
    assert "too coarse" in done.stdout
    over_ssh.env = env
    assert "the shell of" in notes_of(over_ssh.compare())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("kind, helper", [("ssh", "cc"), ("ssh", "none"), ("adb", "cc"), ("adb", "none"),
                                          ("slurm", "cc")])
def test_ending_the_driver_ends_the_remote_programs(request, tmp_path, kind, helper, how):
    device = request.getfixturevalue(f"{kind}_device")
    comparer = Comparer(tmp_path, device)
    comparer.url += f"/{kind}-{how}"
    comparer.env["TANDEM_DEVICE_CC"] = helper
    comparer.write(old="setsid tail -f /dev/null & wait")
    driver = comparer.start()
    wait_until(lambda: device.inside.is_running("tail"), "the benchmark runs")
    driver.send_signal(how)
    driver.communicate()
    assert driver.returncode == -how
    if how == signal.SIGINT:
        assert not device.inside.is_running("tail")
        assert device.inside.sh(f"ls /run/device/{kind}-{how}/tandem/runs") == ""
    wait_until(lambda: not device.inside.is_running("tail"), "the benchmark has ended")
    if kind == "slurm":
        wait_until(lambda: slurm(device, "squeue", "-h") == "", "the job is gone")


def test_old_and_new_share_one_slurm_job(on_slurm):
    on_slurm.write(old="echo score $SLURM_JOB_ID", new="echo score $SLURM_JOB_ID")
    results = on_slurm.compare()
    assert score_of(results)["interval"] == [0, 0]
    assert f"as Slurm job {score_of(results)['old_value']:.0f}" in notes_of(results)


def test_a_node_that_shares_the_working_directory_uses_it(on_slurm):
    shared = on_slurm.device.inside.shared
    (shared / "undeclared").write_text("score 70\n", encoding="utf-8")
    done = tandem("compare", "--device", on_slurm.url, *SCORE, "cat undeclared", "cat undeclared", cwd=shared,
                  env=on_slurm.env)
    assert "70" in done.stdout


def test_an_interrupt_cancels_a_waiting_slurm_job(on_slurm):
    on_slurm.url = "slurm://closed"
    driver = on_slurm.start()
    assert "waiting for slurm://closed" in driver.stderr.readline()
    driver.send_signal(signal.SIGINT)
    driver.communicate()
    assert slurm(on_slurm.device, "squeue", "-h", "-p", "closed") == ""


def test_a_cancelled_slurm_job_is_no_sample(on_slurm, tmp_path):
    on_slurm.write(old="tail -f /dev/null")
    driver = on_slurm.start()
    wait_until(lambda: on_slurm.device.inside.is_running("tail"), "the benchmark runs")
    slurm(on_slurm.device, "scancel", "--partition=main")
    driver.communicate()
    assert driver.returncode == 3
    assert "the Slurm job on slurm://main/run/device ended early" in message_of(load(tmp_path / "out.json"))


def test_an_unknown_partition_is_named(on_slurm):
    on_slurm.url = "slurm://absent"
    assert "Slurm did not start a job" in on_slurm.fault()
