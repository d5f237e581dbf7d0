package org.oko.p0f;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

class SignatureTest {
    private static final String CLEAN = "4:64:0:1460:mss*20,7:mss,sok,ts,nop,ws:df,id+,ts1-:0";

    @ParameterizedTest
    @ValueSource(strings = {
        "sig   = " + CLEAN, "| raw_sig  = " + CLEAN + "\r\n", "\ufeff \u201c" + CLEAN + "\u201d\u00a0",
        "[2026/01/01 10:00:00] mod=syn|cli=192.0.2.1/1|os=???|raw_sig=" + CLEAN, "'" + CLEAN + "' ; a remark",
        "4 : 54+10 : 0 : 1460 : MSS * 20, 7 : MSS, SOK, TS, NOP, WS : TS1\u2013, ID+, DF : 0",
        "4:64:0:1460:mss*20,7:?2,sok,ts,nop,ws,:df,id+,ts1-,:0"})
    void pastedTextMeansTheSameAsCleanText(String pasted) {
        assertThat(Signature.parse(pasted)).hasToString(CLEAN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        5:64:0:*:*,*:::0                | ver     | 1  | 4, 6 or *
        4:0:0:*:*,*:::0                 | ittl    | 3  | from 1 to 255
        4:250+6:0:*:*,*:::0             | ittl    | 7  | from 0 to 5
        4:64:0:99999999999:*,*:::0      | mss     | 8  | from 0 to 65535
        4:64:0:14 60:*,*:::0            | mss     | 11 | ':' and then wsize
        4:64:0:*:%1,*:::0               | wsize   | 11 | from 2 to 65535
        4:64:0:*:mss*1001,*:::0         | wsize   | 14 | from 1 to 1000
        sig = 4:64:0:*:*,*:mss,wscale::0 | olayout | 26 | ':' and then quirks
        4:64:0:*:*,*:eol+1,nop::0       | olayout | 19 | eol is the last
        6:64:0:*:*,*::df:0              | quirks  | 15 | IPv6
        4:64:0:*:*,*::                  | quirks  | 15 | found the end
        4:64:0:*:*,*:::0:0              | pclass  | 17 | the end of the signature
        """)
    void aFaultGetsItsFieldItsColumnAndWhatWasExpected(String text, String field, int column, String expected) {
        SignatureException failure = catchThrowableOfType(SignatureException.class, () -> Signature.parse(text));
        assertThat(failure.field()).isEqualTo(field);
        assertThat(failure.column()).isEqualTo(column);
        assertThat(failure.problem()).contains(expected);
    }

    @Test
    void tooManyOptionsAndTooMuchTextAreRefused() {
        assertThatThrownBy(() -> Signature.parse("4:64:0:*:*,*:" + "nop,".repeat(24) + "nop::0"))
            .hasMessageContaining("at most 24 options");
        assertThatThrownBy(() -> Signature.parse(" ".repeat(2001))).hasMessageContaining("at most 2000 characters");
    }

    @ParameterizedTest
    @CsvSource({"64,29,64", "54+10,29,64", "64-,0,64", "70+?,70,70", "0+32,0,32"})
    void eachTtlFormHasItsRange(String form, int lowest, int highest) {
        Ttl ttl = Signature.parse("4:" + form + ":0:*:*,*:::0").ttl();
        assertThat(ttl.lowest()).isEqualTo(lowest);
        assertThat(ttl.value()).isEqualTo(highest);
    }

    @Test
    void unlikeInP0fTheVersionAndTheDigitAfterAMinusCount() {
        assertThat(Signature.parse("4:64-:12:*:*,*:::0").ipOptions()).isEqualTo(12);
        Fingerprint six = Fingerprint.of(PacketBuilder.tcp("2001:db8::1", 1, "2001:db8::2", 2).ttl(64).seq(1)
            .flags(Headers.SYN).options(new TcpOptions().mss(1400)).window(14600).build()).orElseThrow();
        assertThat(six.rawSig()).isEqualTo("6:64+0:0:1400:mss*10,0:mss::0");
        assertThat(Signature.parse("*:64:0:*:*,*:mss:df,id+:0").matches(six)).isTrue();
        assertThat(Signature.parse("4:64:0:*:*,*:mss::0").matches(six)).isFalse();
        assertThat(Fingerprint.parse(six.rawSig()).rawSig()).isEqualTo(six.rawSig());
    }

    @Test
    void mutatedTextIsEitherRefusedOrSurvivesARoundTrip() {
        var random = new Random(1);
        String alphabet = "0123456789:,*+-?% eolnpmstu\u0130";
        for (int round = 0; round < 50_000; round++) {
            var text = new StringBuilder(CLEAN);
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(4), "" + alphabet.charAt(random.nextInt(alphabet.length())));
            SignatureFuzzer.check(text.toString());
        }
    }

    @Test
    void aDatabaseSavedByAnEditorLoadsAndAFaultNamesItsLine() {
        String text = "\ufeff[mtu]\r\nsig = 576\r\n[TCP:Request]\r\n; remark\r\nLabel = g:unix:Linux:\r\nSIG = "
            + CLEAN;
        assertThat(Database.parse(text).entries()).containsExactly(
            new Database.Entry(new Label(true, "unix", "Linux", ""), Signature.parse(CLEAN), false, 6));
        assertThatThrownBy(() -> Database.parse(text + "\nsig = 4:x")).hasMessageStartingWith("line 7: field ittl");
    }
}
