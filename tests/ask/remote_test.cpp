#include "ask/remote.h"

#include "ask/event_stream.h"
#include "support/fake_endpoint.h"

using namespace qs;
using namespace qs::ask;
using test::FakeEndpoint;
using test::FakeHub;
using test::streamedReply;

namespace {

const std::string key = "sk-test/0123456789";

struct Outcome {
    Trace trace;
    QString error;
    int updates = 0;
};

Outcome askAt(const FakeHub& server, const std::string& model = "m") {
    Outcome outcome;
    Remote remote({server.endpoint(), model, key},
                  {.sampling = {.temperature = 0.7F, .seed = 5}, .maxTokens = 9});
    outcome.error = test::errorOf([&] {
        remote.reply({{"user", "Say \"hi\"\n"}}, true, outcome.trace, [&] { ++outcome.updates; }, {});
    });
    return outcome;
}

const std::string wholeReply = R"({"choices": [{"finish_reason": "stop", "logprobs": null,
    "message": {"reasoning_content": "Hm.", "content": "Yes"}}]})";

/// Replies that quote the key, and what is said of each.
std::vector<std::pair<FakeHub::Reply, QString>> leakyReplies() {
    return {
        {{401, {}, R"({"error": {"message": "Wrong key sk-test/0123****"}})"}, "refuses the key"},
        {{500, {}, R"({"error": {"message": "No sk-test\/0123456789 here"}})"}, "HTTP 500: No ••• here"},
        {{404, {}, dumpJson({{"detail", std::string(290, 'x') + key}})}, "HTTP 404"},
        {{502, {}, "<html>" + key}, "HTTP 502"},
        {{200, {}, "<html>" + key}, "OpenAI-compatible"},
        {{200, streamedReply({}).headers, test::serverEvent({{"error", "Bad " + key}})}, "an error: Bad •••"},
        {streamedReply({"It is sk-test/01", "23456789."}), "repeats its key"},
    };
}

}  // namespace

class RemoteTest : public QObject {
    Q_OBJECT

private slots:
    void eventsSurviveAnyCut() {
        const std::string stream =
            "\uFEFFdata: one\r\n\r\n: ping\n\nevent: x\ndata:two\r\ndata: lines\r\rdata: last";
        for (size_t cut = 0; cut <= stream.size(); ++cut) {
            std::vector<std::string> events;
            EventStream reader([&](std::string_view data) { events.emplace_back(data); });
            reader.push(stream.substr(0, cut));
            reader.push(stream.substr(cut));
            reader.finish();
            QCOMPARE(events, (std::vector<std::string>{"one", "two\nlines", "last"}));
        }
    }

    void addressesAreCompleted() {
        QCOMPARE(Endpoint(" http://h:1/ ", "", "").address(), "http://h:1/v1");
        QCOMPARE(Endpoint("https://h/api/v2/chat/completions", "", "").address(), "https://h/api/v2");
        QCOMPARE(Endpoint("http://h:1", "", "").label(), "h:1");
        QVERIFY(Endpoint("http://h", "", key).exposesKey());
        QVERIFY(Endpoint("http://127.example.test", "", key).exposesKey());
        QVERIFY(!Endpoint("https://h", "", key).exposesKey());
        QVERIFY(!Endpoint("http://127.0.0.1:8", "", key).exposesKey());
    }

    void badAddressesAndKeysAreRefusedUnquoted() {
        QS_VERIFY_ERROR(Endpoint("ftp://h/x", "", ""), "must be like");
        QS_VERIFY_ERROR(Endpoint("http://h", "", "a\r\nX: b"), "no key has");
        for (const std::string& address :
             {"http://u:" + key + "@h", "http://h/?k=" + key, "http://h/" + key}) {
            const QString error = test::errorOf([&] { Endpoint(address, "", key); });
            QVERIFY(error.contains("cannot hold") && !error.contains("0123"));
        }
    }

    void streamsAReplyWithItsOdds() {
        const FakeEndpoint server(streamedReply({"Hé", "llo"}, "length"));
        const Outcome outcome = askAt(server, "");
        QCOMPARE(outcome.error, "");
        QCOMPARE(outcome.trace.answer.text, "Héllo");
        QCOMPARE(outcome.trace.answer.ending, Ending::TooLong);
        QCOMPARE(outcome.trace.answer.tokens, 2);
        QCOMPARE(outcome.updates, 2);
        QCOMPARE(outcome.trace.steps.at(1).offset, 3U);
        QCOMPARE(outcome.trace.steps.at(1).likeliest.at(1).probability, 0.25);

        const FakeHub::Request request = server.requests().at(1);
        QCOMPARE(request.method + request.target, "POST/v1/chat/completions");
        QCOMPARE(request.headers.at("authorization"), "Bearer " + key);
        const Json sent = Json::parse(request.body);
        QVERIFY(sent["model"] == "served" && sent["seed"] == 5 && sent["max_tokens"] == 9);
        QVERIFY(sent["temperature"] == 0.7 && sent["messages"][0]["content"] == "Say \"hi\"\n");
    }

    void takesAWholeReplyAndItsThinking() {
        const Outcome outcome = askAt(FakeEndpoint({200, {}, wholeReply}));
        QCOMPARE(outcome.trace.answer.text, "<think>\nHm.</think>\n\nYes");
        QCOMPARE(outcome.trace.answer.ending, Ending::Finished);
        QVERIFY(outcome.trace.steps.empty());
    }

    void asksPlainlyIfExtrasAreTurnedDown() {
        FakeHub server;
        server.tamper([](const FakeHub::Request& request, FakeHub::Reply& reply) {
            reply = Json::parse(request.body).contains("top_k") ? FakeHub::Reply{400} : streamedReply({"ok"});
        });
        QCOMPARE(askAt(server).trace.answer.text, "ok");
        QCOMPARE(server.requests().size(), 2U);
    }

    void aCutReplyKeepsItsStart() {
        FakeHub::Reply reply = streamedReply({"one", "two"});
        reply.body.resize(reply.body.find("\n\n") + 2);
        const Outcome outcome = askAt(FakeEndpoint(reply));
        QVERIFY(outcome.error.contains("broke off"));
        QCOMPARE(outcome.trace.answer.text, "one");
    }

    void textArrivesBeforeTheEndAndCanBeStopped() {
        FakeHub::Reply reply = streamedReply({"one", "two"});
        reply.cutAfter = reply.body.find("\n\n") + 2;
        reply.stall = true;
        const FakeEndpoint server(reply);
        std::stop_source stop;
        Trace trace;
        Remote remote({server.endpoint(), "m", ""}, {});
        const auto onText = [&] { stop.request_stop(); };
        QS_VERIFY_ERROR(remote.reply({{"user", "Hi"}}, false, trace, onText, {.stop = stop.get_token()}),
                        "Cancelled");
        QCOMPARE(trace.answer.text, "one");
        QVERIFY(!server.requests().at(0).headers.contains("authorization"));
    }

    void theKeyIsInNothingThatComesBack() {
        for (const auto& [reply, expected] : leakyReplies()) {
            const Outcome outcome = askAt(FakeEndpoint(reply));
            QVERIFY2(outcome.error.contains(expected), qPrintable(outcome.error));
            QVERIFY(!(outcome.error + outcome.trace.answer.text.c_str()).contains("sk-test"));
            QVERIFY(outcome.trace.steps.empty());
        }
    }

    void oddsThatSpellTheKeyAreDropped() {
        FakeHub::Reply reply = streamedReply({"ok"});
        const Json choice = {{"logprobs", {{"content", Json::array({{{"token", key}}})}}}};
        reply.body += test::serverEvent({{"choices", Json::array({choice})}});
        const Outcome outcome = askAt(FakeEndpoint(reply));
        QCOMPARE(outcome.trace.answer.text, "ok");
        QVERIFY(outcome.trace.steps.empty());
    }

    void redirectsStayWithinTheServer() {
        const FakeEndpoint other(streamedReply({"no"}));
        FakeEndpoint server({307, {{"Location", other.endpoint() + "/v1/chat/completions"}}});
        QVERIFY(askAt(server).error.contains("redirects to another server"));
        QVERIFY(other.requests().empty());

        server.tamper([](const FakeHub::Request& request, FakeHub::Reply& reply) {
            reply = request.target == "/moved" ? streamedReply({"yes"})
                                               : FakeHub::Reply{308, {{"Location", "/moved"}}};
        });
        QCOMPARE(askAt(server).trace.answer.text, "yes");
        server.answerWith({307, {{"Location", "/again"}}});
        QVERIFY(askAt(server).error.contains("again and again"));
    }

    void loopbackSkipsTheProxy() {
        const FakeHub proxy;
        test::HubEnvironment environment(proxy);
        environment.set("no_proxy", "");
        environment.set("NO_PROXY", "");
        environment.set("http_proxy", proxy.endpoint());
        QCOMPARE(askAt(FakeEndpoint(streamedReply({"ok"}))).trace.answer.text, "ok");
        QVERIFY(proxy.requests().empty());
    }
};

QTEST_GUILESS_MAIN(RemoteTest)
#include "remote_test.moc"
