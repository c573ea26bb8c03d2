#include "executor/url.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "executor/transport.hpp"
#include "text/strings.hpp"

namespace tandem {

BOOST_AUTO_TEST_SUITE(device_url)

BOOST_AUTO_TEST_CASE(ssh_takes_user_host_port_and_folder) {
  const DeviceUrl url = parse_device_url("ssh://me@corp.example@[fe80::1]:2222/srv/my%20bench#1");
  const Endpoint endpoint = url.ssh.value_or(Endpoint{});
  BOOST_TEST(endpoint.user == "me@corp.example");
  BOOST_TEST(endpoint.host == "fe80::1");
  BOOST_TEST(endpoint.port == "2222");
  BOOST_TEST(device_root_word(url) == "'/srv/my bench#1/tandem'");
}

BOOST_AUTO_TEST_CASE(a_tilde_is_the_home_folder) {
  BOOST_TEST(device_root_word(parse_device_url("ssh://host/~/a b/")) == R"("$HOME"/'a b/tandem')");
  BOOST_TEST(device_root_word(parse_device_url("ssh://host/~")) == R"("$HOME"/tandem)");
}

BOOST_AUTO_TEST_CASE(adb_defaults_to_androids_own_folder) {
  for (const char* text : {"adb://", "adb:///", "adb://emulator-5554", "adb://?ssh=lab"}) {
    BOOST_TEST(device_root_word(parse_device_url(text)) == "/data/local/tmp/tandem");
  }
}

BOOST_AUTO_TEST_CASE(an_adb_serial_may_hold_a_port) {
  const DeviceUrl url = parse_device_url("adb://10.0.0.7:5555/data/x?ssh=ci@lab:22&server=hub");
  BOOST_TEST(url.name == "10.0.0.7:5555");
  BOOST_TEST(url.folder == "/data/x");
  BOOST_TEST(url.ssh.value_or(Endpoint{}).host == "lab");
  BOOST_TEST(url.adb_server.value_or(Endpoint{}).host == "hub");
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  const std::map<std::string, std::string> said{{"", "write ssh://"},
                                                {"me@host:/srv", "write ssh://"},
                                                {"shh://host", "unknown scheme 'shh'"},
                                                {"ssh://", "host is missing"},
                                                {"ssh://me@/srv", "host is missing"},
                                                {"ssh://host:/srv", "the port"},
                                                {"ssh://host:70000", "the port"},
                                                {"ssh://[::1]x", "only a port"},
                                                {"ssh://me:word@host", "password"},
                                                {"ssh://-oOption", "not a valid host"},
                                                {"ssh://%2Dx@host", "not a valid user"},
                                                {"ssh://a;b", "not a valid host"},
                                                {"ssh://host/100%", "%25"},
                                                {"ssh://host/a%0Ab", "control character"},
                                                {"ssh://host/a:b", "':' or ';'"},
                                                {"ssh://host?server=x", "only adb://"},
                                                {"adb://?sever=x", "unknown option 'sever'"},
                                                {"slurm://--help", "not a valid partition"}};
  for (const auto& entry : said) {
    BOOST_TEST_CONTEXT(entry.first) {
      BOOST_CHECK_EXCEPTION(parse_device_url(entry.first), UsageError,
                            [&](const UsageError& error) { return contains(error.what(), entry.second); });
    }
  }
}

BOOST_AUTO_TEST_CASE(any_text_is_refused_or_gives_no_option_to_a_client) {
  const std::vector<std::string> pieces{"a", "-", "%2d", "%",     "@", ":", "7",
                                        "/", "[", "]",   "?ssh=", "&", "~"};
  std::mt19937 random(8);
  int accepted = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string text = i % 2 == 0 ? "ssh://" : "adb://";
    for (auto count = random() % 6; count > 0; --count) {
      text += pieces[random() % pieces.size()];
    }
    try {
      const DeviceUrl url = parse_device_url(text);
      const Endpoint ssh = url.ssh.value_or(Endpoint{});
      BOOST_TEST(!(ssh.host.starts_with('-') || ssh.user.starts_with('-') || url.name.starts_with('-')),
                 text);
      ++accepted;
    } catch (const UsageError& error) {
      BOOST_TEST(contains(error.what(), text));
    }
  }
  BOOST_TEST(accepted > 500);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
