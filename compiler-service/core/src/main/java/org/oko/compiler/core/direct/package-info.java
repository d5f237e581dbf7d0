/**
 * The fast back end, which writes bytecode for signatures without clang. A program is one decision tree: the headers
 * ({@code HeaderCode}), a trie of option layouts ({@code LayoutTrie}), and in each of its leaves a search over the
 * other fields ({@code FieldTree}). Branches hardly ever rejoin, which keeps it cheap for the upstream verifier.
 */
package org.oko.compiler.core.direct;
