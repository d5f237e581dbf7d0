package org.oko.plugin.odl.restconf;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import javax.servlet.ReadListener;
import javax.servlet.ServletInputStream;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletRequestWrapper;

/** A request whose body has been read whole, without the byte order mark that some editors add. */
public final class BufferedRequest extends HttpServletRequestWrapper {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    private final byte[] body;
    private final ByteArrayInputStream unread;

    public BufferedRequest(HttpServletRequest request, byte[] received) {
        super(request);
        boolean marked = received.length >= 3 && Arrays.equals(received, 0, 3, BYTE_ORDER_MARK, 0, 3);
        body = marked ? Arrays.copyOfRange(received, 3, received.length) : received;
        unread = new ByteArrayInputStream(body);
    }

    public byte[] body() {
        return body;
    }

    @Override
    public ServletInputStream getInputStream() {
        return new Replay(unread);
    }

    private static final class Replay extends ServletInputStream {
        private final ByteArrayInputStream bytes;

        Replay(ByteArrayInputStream bytes) {
            this.bytes = bytes;
        }

        @Override
        public int read() {
            return bytes.read();
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            return bytes.read(into, offset, length);
        }

        @Override
        public boolean isFinished() {
            return bytes.available() == 0;
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {
            throw new IllegalStateException("the body has been read already");
        }
    }
}
