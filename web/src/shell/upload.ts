/** A chosen file as the server takes it: bytes, since only the server knows every encoding. */
export interface Upload {
  name: string;
  base64: string;
}

const MEGABYTES = 4;

export function readUpload(file: File): Promise<Upload> {
  return new Promise((resolve, reject) => {
    if (file.size > MEGABYTES * 2 ** 20) throw new Error(`${file.name}: is larger than the limit of ${MEGABYTES} MB`);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: String(reader.result).split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name}: cannot be read; choose it again`));
    reader.readAsDataURL(file);
  });
}
