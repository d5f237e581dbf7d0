/** The programs and rules of the anti-DDoS stage, and the bytes of their maps. */
package org.oko.antiddos.core.stage;
