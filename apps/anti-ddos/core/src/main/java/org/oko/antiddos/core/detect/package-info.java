/** From samples to signatures: baseline, detection, synthesis and collateral. No I/O and no clock. */
package org.oko.antiddos.core.detect;
