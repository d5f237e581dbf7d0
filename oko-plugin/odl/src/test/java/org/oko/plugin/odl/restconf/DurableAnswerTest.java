package org.oko.plugin.odl.restconf;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.servlet.ServletOutputStream;
import javax.servlet.WriteListener;
import javax.servlet.http.HttpServletResponse;
import org.junit.jupiter.api.Test;

class DurableAnswerTest {
    private final List<Object> statuses = new ArrayList<>();
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private final ServletOutputStream stream = new ServletOutputStream() {
        @Override
        public void write(int value) {
            body.write(value);
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setWriteListener(WriteListener listener) {
            throw new UnsupportedOperationException();
        }
    };
    private final HttpServletResponse response = (HttpServletResponse) Proxy.newProxyInstance(
        getClass().getClassLoader(), new Class<?>[] {HttpServletResponse.class}, (self, method, args) -> {
            if (method.getName().equals("setStatus")) {
                statuses.add(args[0]);
            }
            return method.getName().equals("getOutputStream") ? stream : null;
        });

    @Test
    void aSuccessGoesOutAfterItsBarrierAndARefusalNeedsNone() {
        DurableAnswer answer = new DurableAnswer(response, () -> {
            statuses.add("barrier");
            return CompletableFuture.completedFuture(null);
        });

        answer.setStatus(400);
        answer.setStatus(204);

        assertThat(statuses).containsExactly(400, "barrier", 204);
    }

    @Test
    void aFailedBarrierTurnsASuccessIntoAnErrorThatSaysWhy() throws IOException {
        DurableAnswer answer =
            new DurableAnswer(response, () -> CompletableFuture.failedFuture(new IllegalStateException("no leader")));

        answer.setStatus(200);
        answer.getOutputStream().print("the output");

        assertThat(statuses).containsExactly(500);
        assertThat(body.toString(StandardCharsets.UTF_8)).contains("no leader").doesNotContain("the output");
    }
}
