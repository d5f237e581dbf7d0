import { useRef, useState } from 'preact/hooks';
import { dapper, type Flow, MAX_CAPTURE_BYTES } from '../api/dapper';
import { toBase64 } from '../files';
import { count, sentence } from '../format';
import { ONCE, useLive } from '../live';
import { Diagnosis } from '../parts/Diagnosis';
import { about, flowName, MEASURES, type Period, verdictColumn } from '../parts/Flows';
import { Card, Loaded, Page, Warning } from '../parts/Layout';
import { type Column, Table } from '../parts/Table';

const LIMIT = `${MAX_CAPTURE_BYTES >> 20} MiB`;

/** How gzip, zstd, xz, bzip2 and LZ4 begin. */
const COMPRESSED = [[0x1f, 0x8b], [0x28, 0xb5], [0xfd, 0x37], [0x42, 0x5a], [0x04, 0x22]];

async function isCompressed(file: File): Promise<boolean> {
  const start = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  return COMPRESSED.some((magic) => magic.every((byte, index) => byte === start[index]));
}

async function diagnose(file: File) {
  if (file.size === 0) {
    throw new Error(`${file.name} is empty.`);
  }
  if (file.size > MAX_CAPTURE_BYTES) {
    const advice = await isCompressed(file) ? 'It is compressed already, so use' : 'Compress it with gzip, or use';
    throw new Error(`${file.name} is larger than ${LIMIT}. ${advice} “oko diagnose”.`);
  }
  return dapper.diagnose(await toBase64(file));
}

function Result({ file }: { file: File }) {
  const result = useLive(() => diagnose(file), null, ONCE);
  const [chosen, choose] = useState<Flow>();
  const [zoom, setZoom] = useState<Period>({});
  const shown = chosen ?? result.data?.flow?.[0];
  const columns: Column<Flow>[] = [
    { title: 'Sender → receiver', cell: (flow) => <label class="address">
      <input type="radio" name="flow" checked={flow === shown} onChange={() => choose(flow)} /> {flowName(flow)}
    </label> },
    verdictColumn('lifetime'),
    ...about('lifetime', MEASURES),
  ];
  return <Loaded from={result}>{(data) => <>
    <Card title={`${file.name}: ${count(data.frames)} frames`}>
      <Warning>{data.incomplete}</Warning>
      <div>
        <p>Skipped: {count(data['skipped-frames'] ?? 0)}. Mended: {count(data['mended-frames'] ?? 0)}.</p>
        {data.note?.map((note) => <p key={note.reason} class="quiet">{sentence(note.text)}</p>)}
      </div>
      {data.flow && data.flow.length < (data.total ?? 0) && <p class="quiet">
        The {data.flow.length} largest of {count(data.total)} connections. <code>oko diagnose</code> lists all.
      </p>}
      <div class="short">
        <Table label="Connections in the capture" columns={columns} rows={data.flow}
          empty="The capture has no TCP connection that carries data." />
      </div>
    </Card>
    {shown && <Diagnosis flow={shown} samples={shown.sample} zoom={zoom} onZoom={setZoom} />}
  </>}</Loaded>;
}

export function Capture() {
  const [upload, setUpload] = useState<{ file?: File; number: number }>({ number: 0 });
  const input = useRef<HTMLInputElement>(null);
  const take = (files: FileList | null | undefined) => setUpload({ file: files?.[0], number: upload.number + 1 });
  const drop = (event: DragEvent) => {
    event.preventDefault();
    if (input.current && event.dataTransfer?.files.length) {
      input.current.files = event.dataTransfer.files;
      take(input.current.files);
    }
  };
  return <Page title="Diagnose a capture" lead="The controller reads the file and keeps nothing of it.">
    <label class="card upload" onDragOver={(event) => event.preventDefault()} onDrop={drop}>
      A pcap or pcapng file, compressed or not, of up to {LIMIT}
      <input ref={input} type="file" onChange={(event) => take(event.currentTarget.files)} />
    </label>
    {upload.file && <Result key={upload.number} file={upload.file} />}
  </Page>;
}
