#include <QElapsedTimer>
#include <future>

#include "base/mapped_file.h"
#include "base/sha256.h"
#include "library/snapshot.h"
#include "support/fake_hub.h"

using namespace qs;
using namespace qs::test;
namespace fs = std::filesystem;

namespace {

using Request = FakeHub::Request;
using Reply = FakeHub::Reply;

constexpr const char* weights = "model.safetensors";

struct Fixture {
    FakeHub hub;
    HubEnvironment environment{hub};

    fs::path fetch(const Progress& progress = {}) const {
        auto settings = library::HubSettings::fromEnvironment();
        settings.firstRetryDelay = library::Seconds(0.001);
        return library::fetchSnapshot(settings, "owner/name", {"config.json", weights}, progress);
    }

    bool fetchesWhole() const { return readFile(fetch() / weights) == content(); }
    const std::string& content() const { return hub.files().at(weights); }
    fs::path cache() const { return environment.folder() / "huggingface/hub/models--owner--name"; }

    std::string digest() const {
        Sha256 hash;
        hash.add(content());
        return hash.finish();
    }

    void leavePartial(const std::string& bytes) const {
        writeFiles(cache() / "blobs", {{digest() + ".incomplete", bytes}});
    }

    /// Changes the replies to the next `times` downloads of the weights.
    void spoil(const std::function<void(Reply&)>& change, int times = 1000) {
        hub.tamper([change, times](const Request& request, Reply& reply) mutable {
            if (request.isDownloadOf(weights) && times-- > 0) change(reply);
        });
    }

    /// The Range header of each download of the weights so far.
    QStringList ranges() const {
        QStringList result;
        for (Request& request : hub.requests()) {
            if (request.isDownloadOf(weights)) result << request.headers["range"].c_str();
        }
        return result;
    }
};

}  // namespace

class HubTest : public QObject {
    Q_OBJECT

private slots:
    void sha256MatchesTheStandard() {
        const Scratch scratch;
        QCOMPARE(sha256OfFile(scratch.write("abc", "abc")),
                 "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    void fillsTheSharedCacheFromOneCommit() {
        Fixture fixture;
        fixture.environment.set("HF_HUB_ETAG_TIMEOUT", "1e30");
        uint64_t remaining = 1;
        const auto folder = fixture.fetch({[&](const std::string& stage, uint64_t done, uint64_t total) {
            if (stage.starts_with("Downloading")) remaining = total - done;
        }});
        QCOMPARE(remaining, 0);
        QCOMPARE(folder, fixture.cache() / "snapshots" / FakeHub::commit);
        QCOMPARE(fs::read_symlink(folder / weights), "../../blobs/" + fixture.digest());
        QCOMPARE(readFile(fixture.cache() / "refs/main"), FakeHub::commit);
        const auto requests = fixture.hub.requests();
        QCOMPARE(requests[0].target, "/owner/name/resolve/main/config.json");
        for (size_t index = 1; index < requests.size(); ++index) {
            QVERIFY(requests[index].target.find(FakeHub::commit) != std::string::npos);
        }
        QVERIFY(fixture.fetchesWhole());
        QCOMPARE(fixture.ranges().size(), 1);
    }

    void offlineUsesTheCacheOrSaysSo() {
        Fixture fixture;
        fixture.environment.set("HF_HUB_OFFLINE", "True");
        QS_VERIFY_ERROR(fixture.fetch(), "HF_HUB_OFFLINE");
        QVERIFY(fixture.hub.requests().empty());
        fixture.environment.set("HF_HUB_OFFLINE", "0");
        const auto hangUp = [](const Request&, Reply& reply) { reply.status = 0; };
        fixture.hub.tamper(hangUp);
        QS_VERIFY_ERROR(fixture.fetch(), "You may be offline");

        fixture.hub.tamper({});
        QVERIFY(fixture.fetchesWhole());
        fixture.hub.tamper(hangUp);
        QVERIFY(fixture.fetchesWhole());
        fixture.environment.set("HF_HUB_OFFLINE", "1");
        QVERIFY(fixture.fetchesWhole());
    }

    void theTokenStaysWithTheHub() {
        Fixture fixture;
        FakeHub storage;
        storage.tamper([](const Request&, Reply& reply) {
            reply.headers.erase("X-Repo-Commit");
            reply.headers["ETag"] = std::string(64, 'f');
        });
        fixture.environment.folder().write("huggingface/token", "\xEF\xBB\xBFhf_secret\r\n");
        fixture.hub.tamper([&](const Request& request, Reply& reply) {
            if (request.target.starts_with("/owner/")) {
                reply = {307, {{"Location", "/renamed" + request.target}}};
            } else if (request.target.ends_with(weights)) {
                reply = {302,
                         {{"Location", storage.endpoint() + request.target},
                          {"X-Repo-Commit", FakeHub::commit},
                          {"X-Linked-Etag", reply.headers["ETag"]},
                          {"X-Linked-Size", std::to_string(reply.body.size())}},
                         "Found"};
            }
        });
        QVERIFY(fixture.fetchesWhole());
        for (Request& request : fixture.hub.requests())
            QCOMPARE(request.headers["authorization"], "Bearer hf_secret");
        QCOMPARE(storage.requests().size(), 1);
        QVERIFY(!storage.requests()[0].headers.contains("authorization"));

        fixture.environment.set("HF_TOKEN", "hf_secret\nX-Other: 1");
        const QString said = errorOf([&] { fixture.fetch(); });
        QVERIFY(said.contains("HF_TOKEN") && !said.contains("hf_secret"));
    }

    void cutConnectionsResumeWhileTheyMakeHeadway() {
        Fixture fixture;
        fixture.spoil([](Reply& reply) { reply.cutAfter = 1000; }, 7);
        QVERIFY(fixture.fetchesWhole());
        QCOMPARE(fixture.ranges().size(), 8);
        QCOMPARE(fixture.ranges().last(), "bytes=7000-");
    }

    void aStalledDownloadResumes() {
        Fixture fixture;
        fixture.environment.set("HF_HUB_DOWNLOAD_TIMEOUT", "0.5");
        fixture.spoil([](Reply& reply) { reply.cutAfter = 1000, reply.stall = true; }, 1);
        QVERIFY(fixture.fetchesWhole());
        QCOMPARE(fixture.ranges().last(), "bytes=1000-");
    }

    void aMishandledRangeStartsOver() {
        for (const int status : {200, 206, 416}) {
            Fixture fixture;
            fixture.leavePartial(fixture.content().substr(0, 1000));
            fixture.spoil(
                [&](Reply& reply) { reply = {status, {{"Content-Range", "bytes 0-"}}, fixture.content()}; },
                1);
            QVERIFY(fixture.fetchesWhole());
            QCOMPARE(fixture.ranges().size(), status == 200 ? 1 : 2);
        }
    }

    void damageIsCaught() {
        Fixture fixture;
        fixture.spoil([](Reply& reply) { reply.body.back() ^= 1; });
        QS_VERIFY_ERROR(fixture.fetch(), "SHA-256");
        QVERIFY(!fs::exists(fixture.cache() / "blobs" / fixture.digest()));
        fixture.spoil([](Reply& reply) { reply.body += "more"; });
        QS_VERIFY_ERROR(fixture.fetch(), "other data");

        fixture.hub.tamper({});
        fixture.leavePartial("left by a crash");
        QVERIFY(fixture.fetchesWhole());
    }

    void retriesAreBounded() {
        Fixture fixture;
        fixture.spoil([](Reply& reply) { reply = {503}; });
        QS_VERIFY_ERROR(fixture.fetch(), "(503)");
        QCOMPARE(fixture.ranges().size(), 5);

        fixture.spoil([](Reply& reply) { reply = {429, {{"Retry-After", "1"}}}; }, 1);
        QElapsedTimer timer;
        timer.start();
        QVERIFY(fixture.fetchesWhole());
        QVERIFY(timer.elapsed() >= 1000);
    }

    void refusalsArePlain() {
        Fixture fixture;
        const std::string hash(64, 'a');
        const Reply page{200, {{"Content-Type", "text/html; charset=utf-8"}}, "<html>Sign in</html>"};
        for (const auto& [answer, cause] : std::initializer_list<std::pair<Reply, const char*>>{
                 {{401}, "set HF_TOKEN"},
                 {{403}, "denies access to owner/name"},
                 {{404}, "has no config.json"},
                 {{429, {{"RateLimit", R"("api";r=0;t=240)"}}}, "Try again in 4 min"},
                 {page, "web page"},
                 {{200}, "no commit"},
                 {{200, {{"X-Repo-Commit", "../../elsewhere"}, {"ETag", hash}}}, "no commit"},
                 {{200, {{"X-Repo-Commit", FakeHub::commit}, {"ETag", "../" + hash}}}, "no commit"},
                 {{302, {{"Location", "/again"}}}, "more than 10 times"},
                 {{302, {{"Location", "file://" + (fixture.environment.folder() / "x").string()}}},
                  "not a web address"},
                 {{200,
                   {{"X-Repo-Commit", FakeHub::commit},
                    {"ETag", hash},
                    {"X-Linked-Size", "1000000000000000000"}}},
                  "Not enough disk space"}}) {
            fixture.hub.tamper([given = answer](const Request&, Reply& reply) { reply = given; });
            QS_VERIFY_ERROR(fixture.fetch(), cause);
        }
        fixture.spoil([&](Reply& reply) { reply = page; });
        QS_VERIFY_ERROR(fixture.fetch(), "web page");
        fixture.environment.set("HF_TOKEN", "hf_old");
        fixture.spoil([](Reply& reply) { reply = {401}; });
        QS_VERIFY_ERROR(fixture.fetch(), "did not accept your token");
        QS_VERIFY_ERROR(
            library::fetchSnapshot(library::HubSettings::fromEnvironment(), "owner/name", {"../up"}),
            "'../up'");
    }

    void cancellingIsPromptAndKeepsThePart() {
        Fixture fixture;
        fixture.environment.set("HF_HUB_DOWNLOAD_TIMEOUT", "100");
        fixture.spoil([](Reply& reply) { reply.cutAfter = 1000, reply.stall = true; }, 1);
        std::stop_source source;
        auto said = std::async(std::launch::async,
                               [&] { return errorOf([&] { fixture.fetch({{}, source.get_token()}); }); });
        std::error_code absent;
        QTRY_COMPARE(fs::file_size(fixture.cache() / "blobs" / (fixture.digest() + ".incomplete"), absent),
                     1000);
        source.request_stop();
        QCOMPARE(said.wait_for(std::chrono::seconds(3)), std::future_status::ready);
        QCOMPARE(said.get(), "Cancelled.");
        QVERIFY(fixture.fetchesWhole());
        QCOMPARE(fixture.ranges(), (QStringList{"", "bytes=1000-"}));
    }

    void twoAtOnceShareOneDownload() {
        Fixture fixture;
        fixture.spoil([](Reply&) { QThread::msleep(300); });
        auto other = std::async(std::launch::async, [&] { return fixture.fetchesWhole(); });
        QVERIFY(fixture.fetchesWhole());
        QVERIFY(other.get());
        QCOMPARE(fixture.ranges().size(), 1);
    }

    void variablesHaveTheirUsualOrder() {
        Fixture fixture;
        HubEnvironment& environment = fixture.environment;
        const auto settings = library::HubSettings::fromEnvironment;
        const fs::path root = environment.folder().path();
        environment.set("HOME", root);
        environment.set("HF_HOME", "");
        environment.set("XDG_CACHE_HOME", root / "xdg");
        QCOMPARE(settings().cache, root / "xdg/huggingface/hub");
        environment.set("HUGGINGFACE_HUB_CACHE", root / "old");
        QCOMPARE(settings().cache, root / "old");
        environment.set("HF_HUB_CACHE", "~/new");
        QCOMPARE(settings().cache, root / "new");
        environment.set("HF_TOKEN_PATH", environment.folder().write("token", "filed"));
        QCOMPARE(settings().token, "filed");
        environment.set("HF_TOKEN", "given");
        QCOMPARE(settings().token, "given");
        environment.set("HF_HUB_ETAG_TIMEOUT", "soon");
        QS_VERIFY_ERROR(settings(), "HF_HUB_ETAG_TIMEOUT");
        environment.set("HF_ENDPOINT", "mirror");
        QS_VERIFY_ERROR(settings(), "HF_ENDPOINT");
    }
};

QTEST_GUILESS_MAIN(HubTest)
#include "hub_test.moc"
