package org.oko.deployments.library;

import java.util.List;
import java.util.Map;
import org.oko.bpf.Target;

/** Makes objects of source. A mistake in the source is an {@link IllegalArgumentException}. */
public interface Compiler {
    byte[] compileC(String name, String source, Map<String, String> defines, Target target);

    byte[] compileSignatures(List<String> signatures, Target target);
}
